#include "mesh/topology/orient.h"

#include "mesh/corners.h"

namespace kiln {
namespace {

struct Patch {
    double area = 0, faces = 0, rim = 0, disputed_rim = 0;
    Vec3 area_vector{0};

    bool hemmed_in() const {
        const bool flat = glm::length(area_vector) > 0.8 * area;
        return disputed_rim > (flat ? 0.52 : 0.9) * rim;
    }
};

}  // namespace

std::vector<bool> patches_to_flip(const Mesh& mesh, const DisjointSets::Numbering& patches,
                                  std::span<const HalfEdge> rim, std::span<const std::array<HalfEdge, 2>> conflicts) {
    std::vector<bool> flips(patches.count);
    if (conflicts.empty()) return flips;

    std::vector<Patch> all(patches.count);
    for (std::size_t face = 0; face < mesh.faces.size(); ++face) {
        Patch& patch = all[patches.set_of[face]];
        const Vec3 area = area_vector_of(mesh.corners(mesh.faces[face]));
        patch.area += glm::length(area), patch.area_vector += area, ++patch.faces;
    }
    const auto length = [&](const HalfEdge& half) {
        return glm::distance(mesh.vertices[half.from], mesh.vertices[half.to]);
    };
    for (const HalfEdge& half : rim) all[patches.set_of[half.face]].rim += length(half);
    for (const auto& pair : conflicts)
        for (const HalfEdge& half : pair) all[patches.set_of[half.face]].disputed_rim += length(half);

    // Member 2p is patch p as it stands and 2p + 1 the same turned over; a set is one consistent facing.
    DisjointSets facings(2 * all.size());
    for (const auto& pair : conflicts) {
        const std::uint32_t a = patches.set_of[pair[0].face];
        const std::uint32_t b = patches.set_of[pair[1].face];
        const bool yields =
            (all[a].area < all[b].area ? all[a] : all[b]).hemmed_in() || (all[a].hemmed_in() && all[b].hemmed_in());
        if (!yields || facings.find(2 * a) == facings.find(2 * b)) continue;
        facings.join(2 * a, 2 * b + 1);
        facings.join(2 * a + 1, 2 * b);
    }
    std::vector<Patch> votes(2 * all.size());
    for (std::uint32_t p = 0; p < all.size(); ++p) {
        Patch& vote = votes[facings.find(2 * p)];
        vote.area += all[p].area, vote.faces += all[p].faces;
    }
    for (std::uint32_t p = 0; p < all.size(); ++p) {
        const std::uint32_t stay = facings.find(2 * p);
        const std::uint32_t turn = facings.find(2 * p + 1);
        const auto lead = [](double a, double b) { return (a - b) / (a + b); };
        // Faces count as well as area, or the top and bottom of a flat slab would outvote its four sides.
        const double margin = lead(votes[turn].area, votes[stay].area) + lead(votes[turn].faces, votes[stay].faces);
        flips[p] = margin > 0 || (margin == 0 && turn < stay);
    }
    return flips;
}

}  // namespace kiln
