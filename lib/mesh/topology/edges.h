#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "core/buckets.h"
#include "core/parallel.h"
#include "mesh/mesh.h"

namespace kiln {

/// One face's side of an edge, running counter-clockwise around that face.
struct HalfEdge {
    std::uint32_t from, to, face;

    bool ascends() const { return from < to; }
    std::uint32_t low() const { return std::min(from, to); }
    std::uint32_t high() const { return std::max(from, to); }
};

/// How many more of an edge's half-edges run up than down; 0 where the surface is closed along it.
inline int imbalance_of(std::span<const HalfEdge> edge) {
    int sum = 0;
    for (const HalfEdge& half : edge) sum += half.ascends() ? 1 : -1;
    return sum;
}

/// Calls `visit(span)` with the half-edges of each edge, in a fixed order. `produce(add)` runs twice.
template <class Produce, class Visit>
void for_each_edge(std::size_t vertex_count, Produce&& produce, Visit&& visit) {
    Buckets<HalfEdge> around(vertex_count,
                             [&](auto&& add) { produce([&](const HalfEdge& half) { add(half.low(), half); }); });
    const auto key = [](const HalfEdge& half) { return std::uint64_t{half.high()} << 32 | half.face; };
    parallel_each(vertex_count, 8192, [&](std::size_t vertex) { std::ranges::sort(around[vertex], {}, key); });
    for (std::size_t vertex = 0; vertex < vertex_count; ++vertex) {
        const std::span<const HalfEdge> halves = around[vertex];
        for (std::size_t begin = 0, end = 0; begin < halves.size(); begin = end) {
            while (end < halves.size() && halves[end].high() == halves[begin].high()) ++end;
            visit(halves.subspan(begin, end - begin));
        }
    }
}

/// Over the sides of a welded mesh's faces.
template <class Visit>
void for_each_edge(const Mesh& mesh, Visit&& visit) {
    const auto sides = [&](auto&& add) {
        for (std::uint32_t i = 0; i < mesh.faces.size(); ++i) {
            const auto [a, b, c] = mesh.faces[i];
            add({a, b, i}), add({b, c, i}), add({c, a, i});
        }
    };
    for_each_edge(mesh.vertices.size(), sides, visit);
}

}  // namespace kiln
