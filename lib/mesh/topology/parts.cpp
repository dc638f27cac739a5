#include "mesh/topology/parts.h"

#include <cmath>

#include "mesh/corners.h"
#include "mesh/topology/orient.h"

namespace kiln {
namespace {

/// A stand-in for the angle of (x, y) that grows from 0 to 4, with the same bits on every machine.
double turn_of(double x, double y) {
    const double sum = std::abs(x) + std::abs(y);
    const double quarter = sum > 0 ? 1 - x / sum : 0;
    return y >= 0 ? quarter : 4 - quarter;
}

/// Pairs the faces around an edge that have solid between them, like brackets, and reports the others.
template <class Pair, class Single>
void pair_around(const Mesh& mesh, std::span<const HalfEdge> edge, const Pair& pair, const Single& single) {
    if (std::abs(imbalance_of(edge)) == std::ssize(edge)) return static_cast<void>(std::ranges::for_each(edge, single));
    // Where two faces coincide, one solid ends before the next begins.
    constexpr double kCoincident = 1e-3;
    const Vec3 axis = glm::normalize(mesh.vertices[edge[0].high()] - mesh.vertices[edge[0].low()]);
    const auto wing = [&](const HalfEdge& half) {
        return glm::cross(normal_of(mesh.corners(mesh.faces[half.face])), half.ascends() ? axis : -axis);
    };
    const Vec3 x = wing(edge[0]);
    const Vec3 y = glm::cross(axis, x);
    std::vector<std::pair<double, HalfEdge>> around;
    for (const HalfEdge& half : edge) {
        // Turning about the axis, a face that runs down it is met from the front: a solid begins there.
        const Vec3 direction = wing(half);
        const double turn =
            turn_of(glm::dot(direction, x), glm::dot(direction, y)) + (half.ascends() ? 0 : kCoincident);
        around.emplace_back(turn >= 4 ? turn - 4 : turn, half);
    }
    std::ranges::stable_sort(around, {}, [](const auto& entry) { return entry.first; });

    std::vector<HalfEdge> begun;
    std::vector<HalfEdge> ended;
    for (const auto& [turn, half] : around) {
        if (half.ascends() && !begun.empty()) {
            pair(begun.back(), half);
            begun.pop_back();
        } else {
            (half.ascends() ? ended : begun).push_back(half);
        }
    }
    for (const HalfEdge& half : ended) {
        if (begun.empty()) {
            single(half);
        } else {
            pair(begun.back(), half);
            begun.pop_back();
        }
    }
    std::ranges::for_each(begun, single);
}

bool is_seam(std::span<const HalfEdge> edge) { return edge.size() == 2 && edge[0].from == edge[1].to; }

template <class Visit>
void for_each_edge_of(const Mesh& mesh, const std::vector<HalfEdge>& halves, const Visit& visit) {
    if (!halves.empty())
        for_each_edge(mesh.vertices.size(), [&](auto&& add) { std::ranges::for_each(halves, add); }, visit);
}

}  // namespace

Parts repair_into_parts(Mesh& mesh, double crack_width) {
    DisjointSets joined(mesh.faces.size());
    std::vector<HalfEdge> open;
    std::vector<HalfEdge> junctions;
    for_each_edge(mesh, [&](std::span<const HalfEdge> edge) {
        if (is_seam(edge)) return joined.join(edge[0].face, edge[1].face);
        auto& list = imbalance_of(edge) == 0 ? junctions : open;
        list.insert(list.end(), edge.begin(), edge.end());
    });

    ClosedCracks cracks = close_cracks(mesh.vertices, open, junctions, crack_width);
    std::vector<HalfEdge> rim;
    std::vector<std::array<HalfEdge, 2>> conflicts;
    const auto normal = [&](const HalfEdge& half) { return normal_of(mesh.corners(mesh.faces[half.face])); };
    for_each_edge_of(mesh, cracks.edges, [&](std::span<const HalfEdge> edge) {
        if (is_seam(edge)) return joined.join(edge[0].face, edge[1].face);
        rim.insert(rim.end(), edge.begin(), edge.end());
        if (edge.size() != 2) return;
        // Faces that run the same way and lie on top of each other are doubled, not flipped.
        if (glm::dot(normal(edge[0]), normal(edge[1])) < 0.95) conflicts.push_back({edge[0], edge[1]});
    });

    Parts parts;
    parts.fillers = std::move(cracks.fillers);
    if (!conflicts.empty()) {
        const DisjointSets::Numbering patches = joined.numbered();
        const std::vector<bool> flips = patches_to_flip(mesh, patches, rim, conflicts);
        const auto flipped = [&](std::size_t face) { return flips[patches.set_of[face]]; };
        for (std::size_t face = 0; face < mesh.faces.size(); ++face)
            if (flipped(face)) std::swap(mesh.faces[face][1], mesh.faces[face][2]), ++parts.flipped_faces;
        for (AddedFace& filler : parts.fillers)
            if (flipped(filler.beside)) std::swap(filler.vertices[1], filler.vertices[2]);
        for (HalfEdge& half : rim)
            if (flipped(half.face)) std::swap(half.from, half.to);
    }

    for_each_edge_of(mesh, rim, [&](std::span<const HalfEdge> edge) {
        pair_around(
            mesh, edge, [&](const HalfEdge& a, const HalfEdge& b) { joined.join(a.face, b.face); },
            [&](const HalfEdge& half) { parts.boundary.push_back(half); });
    });
    DisjointSets::Numbering numbering = joined.numbered();
    parts.part_of = std::move(numbering.set_of);
    parts.count = numbering.count;
    return parts;
}

Parts as_one_part(const Mesh& mesh) {
    Parts parts;
    parts.part_of.resize(mesh.faces.size());
    parts.count = 1;
    for_each_edge(mesh, [&](std::span<const HalfEdge> edge) {
        const int excess = imbalance_of(edge);
        const HalfEdge up{edge[0].low(), edge[0].high(), edge[0].face};
        parts.boundary.insert(parts.boundary.end(), std::abs(excess),
                              excess > 0 ? up : HalfEdge{up.to, up.from, up.face});
    });
    return parts;
}

}  // namespace kiln
