#pragma once

#include <span>
#include <vector>

#include "mesh/topology/disjoint_sets.h"
#include "mesh/topology/edges.h"

namespace kiln {

/// Which patches to turn over. A patch is a set of faces that agree on their facing; `rim` holds the half-edges that
/// do not lie within one, and `conflicts` the pairs of faces that run the same way along an edge of their own.
/// A patch follows the majority of its neighbours only where they hem it in: a crate that merely stands on the rim of
/// a floor keeps its facing.
std::vector<bool> patches_to_flip(const Mesh& mesh, const DisjointSets::Numbering& patches,
                                  std::span<const HalfEdge> rim, std::span<const std::array<HalfEdge, 2>> conflicts);

}  // namespace kiln
