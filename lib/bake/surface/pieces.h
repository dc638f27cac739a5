#pragma once

#include <cstdint>
#include <vector>

#include "bake/surface/polygon.h"
#include "bake/triangles.h"

namespace kiln {

/// What lies before and behind a piece of a face.
enum class Cover : std::uint8_t {
    kExposed,   ///< Air in front.
    kCovered,   ///< Solid in front and air behind, like a single-sided floor under a crate.
    kBuried,    ///< Solid on both sides.
    kJoint,     ///< Buried, against a face that looks the other way.
    kVeiled,    ///< Buried, but air may reach it through a hole or a nook: it counts for samples outside only.
    kSideless,  ///< Collapsed, or part of a speck: it counts for distance only.
    kInPieces,  ///< Of a whole face only: see its pieces.
};

inline bool is_buried(Cover cover) {
    return cover == Cover::kBuried || cover == Cover::kJoint || cover == Cover::kVeiled;
}

struct Piece {
    Corners corners;
    std::uint32_t face;
    Cover cover;
};

inline void append_pieces(const Polygon& polygon, std::uint32_t face, Cover cover, std::vector<Piece>& pieces) {
    for (std::size_t i = 2; i < polygon.size(); ++i)
        pieces.push_back({{polygon[0], polygon[i - 1], polygon[i]}, face, cover});
}

/// The faces of a mesh, whole where they are small and have one cover, and otherwise in pieces.
struct Surface {
    const Mesh* mesh = nullptr;
    std::vector<Cover> covers;  ///< For each face that counts, from the mesh's first.
    std::vector<Piece> pieces;
    std::vector<Box> specks;  ///< Those that are not buried.
    std::size_t uncut_faces = 0;

    /// Calls `visit(number, face, cover)` for each whole face and each piece. Faces are numbered first.
    template <class Visit>
    void for_each(const Visit& visit) const {
        std::uint32_t number = 0;
        for (; number < covers.size(); ++number)
            if (covers[number] != Cover::kInPieces) visit(number, number, covers[number]);
        for (const Piece& piece : pieces) visit(number++, piece.face, piece.cover);
    }

    /// They refer to this surface.
    Triangles numbered(std::vector<std::uint32_t> numbers) const;
};

/// The cover of a whole exposed face: `kExposed`, or `kInPieces` after appending its cells.
Cover exposed_in_cells(const Corners& corners, std::uint32_t face, const Box& baked, std::vector<Piece>& pieces);

/// The first `count` faces of `mesh` as exposed, with the large ones cut into cells.
Surface whole_surface(const Mesh& mesh, std::size_t count, const Box& baked);

}  // namespace kiln
