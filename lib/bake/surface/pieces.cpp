#include "bake/surface/pieces.h"

#include "bake/surface/cells.h"
#include "core/parallel.h"

namespace kiln {

Triangles Surface::numbered(std::vector<std::uint32_t> numbers) const {
    const auto kept = std::make_shared<const std::vector<std::uint32_t>>(std::move(numbers));
    return {kept->size(), [this, kept](std::size_t i) {
                const std::uint32_t number = (*kept)[i];
                return number < covers.size() ? mesh->corners(mesh->faces[number])
                                              : pieces[number - covers.size()].corners;
            }};
}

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
