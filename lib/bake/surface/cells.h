#pragma once

#include <functional>
#include <optional>

#include "bake/surface/polygon.h"

namespace kiln {

/// Faces longer than this many voxels are cut up. Single precision then holds a distance to 0.0001 voxel, and an edit
/// changes the pieces of a large floor only nearby.
inline constexpr double kCellSide = 192;

inline bool needs_cutting(const Corners& face) { return max_component(box_of(face).size()) > kCellSide; }

/// The plane across the longest side of `box` at the roundest coordinate near its middle.
Plane halving_plane(const Box& box);

/// Where to cut `polygon` on the way to cells; empty once it is one. Pieces very far from `baked` stay larger, in
/// proportion, so that a ground plane of any size makes a bounded number.
std::optional<Plane> cell_plane(const Polygon& polygon, const Box& baked);

/// Calls `visit` with the cells of `polygon`.
void for_each_cell(const Polygon& polygon, const Box& baked, const std::function<void(const Polygon&)>& visit);

}  // namespace kiln
