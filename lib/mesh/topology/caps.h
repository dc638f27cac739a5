#pragma once

#include <functional>
#include <span>
#include <vector>

#include "mesh/topology/edges.h"

namespace kiln {

/// Makes triangles that close the loops which `boundary` forms. They span each loop by its shortest diagonals, so
/// they zip up slits and lie in the plane of a flat hole. Within that plane they may overlap, and then cancel.
/// Calls `visit` with those of each loop.
void cap_holes(std::span<const Vec3> vertices, std::span<const HalfEdge> boundary,
               const std::function<void(std::span<const Face>)>& visit);

}  // namespace kiln
