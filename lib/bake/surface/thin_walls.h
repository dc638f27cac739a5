#pragma once

#include <span>

#include "bake/surface/pieces.h"
#include "mesh/bvh.h"

namespace kiln {

/// One side of each wall of at most a voxel: the parts of exposed faces that have another, looking the other way,
/// that near behind them. The side that faces more nearly up is chosen, so that floors keep their top.
/// `tree` and `covers` belong to `faces`. `seals` are the caps of solid parts, which can be a wall's other side.
std::vector<Corners> find_thin_walls(const Triangles& faces, const Bvh& tree, std::span<const Cover> covers,
                                     const Triangles& seals);

/// Appends the three sides of a speck's box that thicken in its place, so that a wall of tiny bricks is a wall.
void append_as_thin_walls(const Box& speck, std::vector<Corners>& walls);

}  // namespace kiln
