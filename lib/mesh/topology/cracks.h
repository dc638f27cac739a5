#pragma once

#include <span>
#include <vector>

#include "mesh/topology/edges.h"

namespace kiln {

/// A triangle that a mesh lacks, and the face that it continues.
struct AddedFace {
    Face vertices;
    std::uint32_t beside;
};

struct ClosedCracks {
    std::vector<HalfEdge> edges;  ///< Rerouted, so that the two sides of a crack or T-junction use the same vertices.
    std::vector<AddedFace> fillers;  ///< The slivers between each edge and its new route.
};

/// Reroutes `open` half-edges through the vertices of others nearby, at most `width` away and far nearer than the
/// edges are long. `junctions` are closed edges of three or more faces, which only follow their ends. Nothing moves.
ClosedCracks close_cracks(std::span<const Vec3> vertices, std::span<const HalfEdge> open,
                          std::span<const HalfEdge> junctions, double width);

}  // namespace kiln
