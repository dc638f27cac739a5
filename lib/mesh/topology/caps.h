#pragma once

#include <span>
#include <vector>

#include "mesh/topology/edges.h"

namespace kiln {

/// Appends triangles that close the loops which `boundary` forms. They span each loop by its shortest diagonals, so
/// they zip up slits and lie in the plane of a flat hole. Within that plane they may overlap, and then cancel.
void cap_holes(std::span<const Vec3> vertices, std::span<const HalfEdge> boundary, std::vector<Face>& caps);

}  // namespace kiln
