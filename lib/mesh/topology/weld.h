#pragma once

#include <cstddef>
#include <vector>

#include "mesh/mesh.h"

namespace kiln {

/// Makes faces share the first of all vertices at one position. The others stay, unused.
void weld(Mesh& mesh);

/// Takes the faces that have no area out of `mesh`, and returns them.
std::vector<Face> remove_collapsed_faces(Mesh& mesh);

/// Drops each face that repeats an earlier one's vertices and facing. Returns how many.
std::size_t remove_duplicate_faces(Mesh& mesh);

/// Of the `collapsed` faces of a welded mesh, drops those that are only an edge of one of its faces, as at a pole.
void drop_mere_edges(std::vector<Face>& collapsed, const Mesh& mesh);

}  // namespace kiln
