#include "bake/surface/pieces.h"

#include "bake/surface/cells.h"
#include "core/parallel.h"

namespace kiln {

Cover exposed_in_cells(const Corners& corners, std::uint32_t face, const Box& baked, std::vector<Piece>& pieces) {
    if (!needs_cutting(corners)) return Cover::kExposed;
    for_each_cell(polygon_of(corners), baked,
                  [&](const Polygon& cell) { append_pieces(cell, face, Cover::kExposed, pieces); });
    return Cover::kInPieces;
}

Surface whole_surface(const Mesh& mesh, std::size_t count, const Box& baked) {
    Surface surface{&mesh, std::vector(count, Cover::kExposed), {}, {}};
    surface.pieces = parallel_collect<Piece>(count, 4096, [&](std::size_t face, auto& out) {
        surface.covers[face] = exposed_in_cells(mesh.corners(mesh.faces[face]), face, baked, out);
    });
    return surface;
}

}  // namespace kiln
