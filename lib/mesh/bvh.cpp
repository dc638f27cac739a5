#include "mesh/bvh.h"

#include <array>
#include <bit>
#include <cmath>
#include <span>
#include <utility>

#include "core/error.h"
#include "core/parallel.h"

namespace kiln {
namespace {

constexpr std::size_t kLeafSize = 8;
constexpr std::size_t kGrain = 8192;

// A key holds, from the top: a size class, a Morton code and the item.
constexpr int kItemBits = 28;
constexpr int kAxisBits = 11;
constexpr int kDigitBits = 12;
constexpr std::uint64_t kItemMask = (std::uint64_t{1} << kItemBits) - 1;

Bvh::Bounds merged(const Bvh::Bounds& a, const Bvh::Bounds& b) { return {lesser(a.min, b.min), greater(a.max, b.max)}; }

std::uint64_t spread_bits(std::uint64_t bits) {
    bits = (bits | bits << 16) & 0xFF0000FF;
    bits = (bits | bits << 8) & 0xF00F00F;
    bits = (bits | bits << 4) & 0xC30C30C3;
    return (bits | bits << 2) & 0x49249249;
}

/// Only the code needs sorting, which three passes of a radix sort do.
void sort_by_code(std::span<std::uint64_t> keys) {
    if (keys.size() < 1024) return std::sort(keys.begin(), keys.end());
    const std::size_t run = std::max(4 * kGrain, keys.size() / 64 + 1);
    std::vector<std::array<std::uint32_t, 1 << kDigitBits>> starts((keys.size() + run - 1) / run);
    RawVector<std::uint64_t> buffer(keys.size());
    std::span<std::uint64_t> from = buffer;
    std::span<std::uint64_t> to = keys;
    parallel_each(keys.size(), run, [&](std::size_t i) { from[i] = to[i]; });
    for (int shift = kItemBits; shift < 64; shift += kDigitBits, std::swap(from, to)) {
        const auto digit = [shift](std::uint64_t key) { return key >> shift & ((1 << kDigitBits) - 1); };
        parallel_runs(keys.size(), run, [&](std::size_t begin, std::size_t end) {
            auto& counts = starts[begin / run] = {};
            for (const std::uint64_t key : from.subspan(begin, end - begin)) ++counts[digit(key)];
        });
        std::uint32_t total = 0;
        for (int value = 0; value < 1 << kDigitBits; ++value)
            for (auto& counts : starts) total += std::exchange(counts[value], total);
        parallel_runs(keys.size(), run, [&](std::size_t begin, std::size_t end) {
            auto& next = starts[begin / run];
            for (const std::uint64_t key : from.subspan(begin, end - begin)) to[next[digit(key)]++] = key;
        });
    }
}

class Builder {
public:
    explicit Builder(std::span<const Bvh::Bounds> bounds) : keys(bounds.size()), bounds_(bounds) {
        parallel_each(keys.size(), kGrain, [&](std::size_t i) { keys[i] = i; });
        nodes.reserve(bounds.size() / 2 + 2);
        if (!keys.empty()) split(0, keys.size());
        nodes.push_back({{}, static_cast<std::uint32_t>(keys.size()), 0});
    }

    RawVector<std::uint64_t> keys;
    RawVector<Bvh::Node> nodes;

private:
    void encode(std::span<std::uint64_t> run) const {
        Bvh::Bounds all = bounds_[run[0] & kItemMask];
        for (const std::uint64_t key : run) all = merged(all, bounds_[key & kItemMask]);
        const double side = max_component(Vec3(all.max) - Vec3(all.min));
        const double scale = side > 0 ? ((1 << kAxisBits) - 1) / side : 0;
        parallel_each(run.size(), kGrain, [&](std::size_t i) {
            const Bvh::Bounds& item = bounds_[run[i] & kItemMask];
            const glm::uvec3 cell((0.5 * (Vec3(item.min) + Vec3(item.max)) - Vec3(all.min)) * scale);
            // Large items get subtrees of their own, or one wall would swell every box above a small prop.
            const double size = max_component(Vec3(item.max - item.min)) * scale;
            const std::uint64_t size_class = size > 512 ? 2 : size > 96 ? 1 : 0;
            const std::uint64_t code = spread_bits(cell.x) | spread_bits(cell.y) << 1 | spread_bits(cell.z) << 2;
            run[i] = (size_class << 3 * kAxisBits | code) << kItemBits | (run[i] & kItemMask);
        });
        sort_by_code(run);
    }

    void split(std::size_t begin, std::size_t end, bool coincident = false) {
        const std::size_t index = nodes.size();
        nodes.push_back({{}, static_cast<std::uint32_t>(begin), 0});
        if (end - begin > kLeafSize) {
            const auto differing = [&] { return (keys[begin] ^ keys[end - 1]) & ~kItemMask; };
            if (differing() == 0 && !coincident) encode(std::span(keys).subspan(begin, end - begin));
            const std::uint64_t bit = std::bit_floor(differing());
            const auto clear = [&](std::uint64_t key) { return (key & bit) == 0; };
            const std::size_t middle =
                bit == 0 ? (begin + end) / 2 : std::partition_point(&keys[begin], &keys[end - 1], clear) - keys.data();
            split(begin, middle, bit == 0);
            split(middle, end, bit == 0);
        }
        nodes[index].skip = static_cast<std::uint32_t>(nodes.size());
    }

    std::span<const Bvh::Bounds> bounds_;
};

}  // namespace

Bvh::Bvh(std::size_t count, const std::function<Box(std::size_t)>& item_box) {
    if (count > kItemMask) throw InputError("more than 268 million triangles; bake the level in parts");
    // In steps, so that a small move of the first item changes no other's rounding.
    constexpr double kOriginStep = 256;
    if (count > 0) origin_ = glm::trunc(item_box(0).min / kOriginStep) * kOriginStep;
    RawVector<Bounds> bounds(count);
    parallel_each(count, kGrain, [&](std::size_t i) { bounds[i] = local(item_box(i)); });

    Builder builder(bounds);
    nodes_ = std::move(builder.nodes);
    items_.resize(count);
    slot_bounds_.resize(count);
    parallel_each(count, kGrain, [&](std::size_t slot) {
        items_[slot] = static_cast<std::uint32_t>(builder.keys[slot] & kItemMask);
        slot_bounds_[slot] = bounds[items_[slot]];
    });
    bounds = RawVector<Bounds>();
    const auto fitted = summarize([&](std::uint32_t slot) { return slot_bounds_[slot]; }, merged);
    parallel_each(node_count(), kGrain, [&](std::size_t index) { nodes_[index].bounds = fitted[index]; });
}

Bvh::Bvh(const Mesh& mesh)
    : Bvh(mesh.faces.size(), [&](std::size_t i) { return box_of(mesh.corners(mesh.faces[i])); }) {}

void Bvh::for_each_run_upwards(const std::function<void(std::uint32_t, std::uint32_t)>& visit) const {
    std::vector<std::uint32_t> subtrees;
    std::vector<std::uint32_t> above;
    walk([&](std::uint32_t index) {
        const bool large = nodes_[index].skip - index > kGrain / 4;
        (large ? above : subtrees).push_back(index);
        return large;
    });
    parallel_each(subtrees.size(), 1, [&](std::size_t i) { visit(subtrees[i], nodes_[subtrees[i]].skip); });
    for (std::size_t i = above.size(); i-- > 0;) visit(above[i], above[i] + 1);
}

}  // namespace kiln
