#pragma once

#include <cstdint>
#include <vector>

#include "mesh/topology/cracks.h"

namespace kiln {

/// How the faces of a mesh hang together.
struct Parts {
    std::vector<std::uint32_t> part_of;  ///< For each face.
    std::uint32_t count = 0;
    std::vector<AddedFace> fillers;  ///< Close the cracks and T-junctions within parts.
    std::vector<HalfEdge> boundary;  ///< What stays open; closed loops within each part.
    std::size_t flipped_faces = 0;
};

/// Joins faces across shared edges and across cracks of up to `crack_width`, and turns over those that disagree with
/// their neighbours. Solids that only share an edge or a face stay apart. `mesh` is welded and has no collapsed face.
Parts repair_into_parts(Mesh& mesh, double crack_width);

/// All faces of such a mesh as one part, just as they are.
Parts as_one_part(const Mesh& mesh);

}  // namespace kiln
