#include "mesh/topology/weld.h"

#include <atomic>
#include <bit>

#include "core/parallel.h"
#include "mesh/corners.h"

namespace kiln {
namespace {

constexpr std::size_t kGrain = 8192;

std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
    hash = (hash ^ value ^ value >> 32) * 0x9E3779B97F4A7C15;
    return hash ^ hash >> 29;
}

/// For each index, the lowest one with an equal key. Keys are three whole numbers.
template <class KeyOf>
std::vector<std::uint32_t> first_equals(std::size_t count, const KeyOf& key_of) {
    // Open addressing; a slot holds one more than the lowest index seen, so the order of threads does not matter.
    std::vector<std::atomic<std::uint32_t>> table(std::bit_ceil(count + count / 2 + 1));
    std::vector<std::uint32_t> first(count);
    parallel_each(count, kGrain, [&](std::size_t i) {
        const auto key = key_of(i);
        std::size_t slot = mix(mix(mix(0, key[0]), key[1]), key[2]) & (table.size() - 1);
        for (std::uint32_t held = table[slot].load(std::memory_order_relaxed);;) {
            if (held != 0 && key_of(held - 1) != key) {
                slot = (slot + 1) & (table.size() - 1);
                held = table[slot].load(std::memory_order_relaxed);
            } else if ((held != 0 && held <= i) ||
                       table[slot].compare_exchange_weak(held, i + 1, std::memory_order_relaxed)) {
                break;
            }
        }
        first[i] = slot;
    });
    parallel_each(count, kGrain,
                  [&](std::size_t i) { first[i] = table[first[i]].load(std::memory_order_relaxed) - 1; });
    return first;
}

template <class Keeps>
void keep_faces(Mesh& mesh, const Keeps& keeps) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < mesh.faces.size(); ++i)
        if (keeps(i)) mesh.faces[kept++] = mesh.faces[i];
    mesh.faces.resize(kept);
}

}  // namespace

void weld(Mesh& mesh) {
    const auto first = first_equals(mesh.vertices.size(), [&](std::size_t i) {
        const Vec3 position = mesh.vertices[i] + 0.0;  // Turns -0 into 0.
        return std::bit_cast<std::array<std::uint64_t, 3>>(std::array{position.x, position.y, position.z});
    });
    parallel_each(mesh.faces.size(), kGrain, [&](std::size_t i) {
        for (std::uint32_t& vertex : mesh.faces[i]) vertex = first[vertex];
    });
}

std::vector<Face> remove_collapsed_faces(Mesh& mesh) {
    std::vector<std::uint8_t> flat(mesh.faces.size());
    auto collapsed = parallel_collect<Face>(mesh.faces.size(), kGrain, [&](std::size_t i, auto& out) {
        const Corners t = mesh.corners(mesh.faces[i]);
        const Vec3 area = area_vector_of(t);
        const double size = max_component(box_of(t).size());
        // Relative to the face's own size; below it, the normal is mostly rounding.
        flat[i] = std::max(max_component(area), -min_component(area)) <= 1e-9 * size * size;
        if (flat[i]) out.push_back(mesh.faces[i]);
    });
    if (!collapsed.empty()) keep_faces(mesh, [&](std::size_t i) { return !flat[i]; });
    return collapsed;
}

std::size_t remove_duplicate_faces(Mesh& mesh) {
    const auto first = first_equals(mesh.faces.size(), [&](std::size_t i) {
        const auto [a, b, c] = mesh.faces[i];
        return a < b && a < c ? Face{a, b, c} : b < c ? Face{b, c, a} : Face{c, a, b};
    });
    keep_faces(mesh, [&](std::size_t i) { return first[i] == i; });
    return first.size() - mesh.faces.size();
}

void drop_mere_edges(std::vector<Face>& collapsed, const Mesh& mesh) {
    if (collapsed.empty()) return;
    using Edge = std::pair<std::uint32_t, std::uint32_t>;
    std::vector<bool> in_collapsed(mesh.vertices.size());
    for (const Face& face : collapsed)
        for (const std::uint32_t vertex : face) in_collapsed[vertex] = true;
    auto edges = parallel_collect<Edge>(mesh.faces.size(), kGrain, [&](std::size_t i, auto& out) {
        for (int k = 0; k < 3; ++k)
            if (const Edge edge = std::minmax(mesh.faces[i][k], mesh.faces[i][(k + 1) % 3]);
                in_collapsed[edge.first] && in_collapsed[edge.second])
                out.push_back(edge);
    });
    std::ranges::sort(edges);
    std::erase_if(collapsed, [&](Face face) {
        std::ranges::sort(face);
        return (face[1] == face[0] || face[1] == face[2]) && std::ranges::binary_search(edges, Edge(face[0], face[2]));
    });
}

}  // namespace kiln
