#pragma once

#include <optional>
#include <vector>

#include "bake/sign/interior.h"
#include "bake/surface/pieces.h"

namespace kiln {

/// Cuts one face where others pass just in front of it, and finds what covers each piece.
class FaceCutter {
public:
    FaceCutter(const Shell& shell, const Interior& interior, std::uint32_t face, bool solid_behind);

    /// Takes note of another face, of a summed part or not. Returns whether it comes close enough to change what covers
    /// this one.
    bool meet(const Corners& other, bool summed);

    bool is_cut() const { return !cuts_.empty(); }
    /// Whether meeting more faces would change nothing.
    bool is_crowded() const;
    /// Whether this is a loose face that so many others slash, as in a garbled mesh, that cutting would take hours.
    bool is_tangled() const;

    /// The cover of the whole face, or `kInPieces` after appending them.
    Cover cut(const Box& baked, std::vector<Piece>& pieces);

private:
    struct Cut {
        Vec3 from, to;
    };
    using Cuts = std::vector<Cut>;

    static std::optional<Cut> behind(const Cut& cut, const Plane& plane);
    static Cuts behind(const Cuts& cuts, const Plane& plane);

    /// As `cut`, for a piece of the face.
    Cover cut_piece(const Polygon& polygon, const Cuts& cuts, std::vector<Piece>& pieces) const;
    Cover cut_in_two(const Polygon& polygon, const Plane& plane, const Cuts& cuts, std::vector<Piece>& pieces) const;
    /// For a small piece that may be partly exposed: it is dropped only if solid lies all around it.
    Cover probe_depth(const Polygon& polygon) const;
    Cover probe_piece(const Polygon& polygon, std::vector<Piece>& pieces) const;

    const Interior& interior_;
    std::uint32_t face_;
    Corners corners_;
    Plane plane_;
    std::array<Plane, 3> sides_;
    bool solid_behind_;
    bool abuts_ = false;
    bool meets_summed_ = false;
    bool clear_of_summed_ = false;  ///< All of the front is known to be outside the summed parts.
    Cuts cuts_;
};

}  // namespace kiln
