#include "inspect/diff.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "mesh/topology/disjoint_sets.h"

namespace kiln {
namespace {

struct BlockChange {
    IndexBox box;
    double sum = 0;
    Change change;
};

void merge(Change& all, const Change& part) {
    all.differing += part.differing;
    all.became_solid += part.became_solid;
    all.became_air += part.became_air;
    all.box.add(part.box);
    all.surface_box.add(part.surface_box);
    if (part.largest > all.largest) all.largest = part.largest, all.largest_at = part.largest_at;
}

BlockChange compare_blocks(const Block& before, const Block& after, const Lattice& lattice, float limit,
                           const Tolerance& tolerance) {
    const IndexBox& box = before.box;
    BlockChange result{box, 0, {}};
    Change& change = result.change;
    const std::size_t before_step = before.is_constant() ? 0 : 1, after_step = after.is_constant() ? 0 : 1;
    Box differing, flipped;
    std::size_t i = 0;
    for_each_index(box, [&](const Index3& at) {
        const float a = std::clamp(before.values[i * before_step], -limit, limit);
        const float b = std::clamp(after.values[i * after_step], -limit, limit);
        ++i;
        if (a == b) return;
        const double size = std::isnan(b - a) ? std::numeric_limits<float>::max() : std::abs(b - a);
        result.sum += size;
        if (size > change.largest) change.largest = size, change.largest_at = lattice.position(at);
        if (size <= tolerance.distance + tolerance.relative * std::abs(a)) return;
        ++change.differing;
        differing.add(Vec3(at));
        if ((a < 0) == (b < 0)) return;
        ++(b < 0 ? change.became_solid : change.became_air);
        flipped.add(Vec3(at));
    });
    const auto in_world = [&](const Box& indices) {
        return indices.empty() ? Box()
                               : Box{lattice.position(Index3(indices.min)), lattice.position(Index3(indices.max))};
    };
    change.box = in_world(differing);
    change.surface_box = in_world(flipped);
    return result;
}

/// Joins neighbouring blocks whose changes touch.
std::vector<Change> group(std::span<const BlockChange> blocks, const Lattice& lattice) {
    const IndexBox all = lattice.samples().blocks(lattice.block_side());
    std::unordered_map<std::int64_t, std::uint32_t> seen;
    DisjointSets touching(blocks.size());
    for (std::uint32_t i = 0; i < blocks.size(); ++i) {
        const Index3 block = floor_div(blocks[i].box.begin, lattice.block_side());
        for_each_index(
            IndexBox{block - std::int64_t{1}, block + std::int64_t{2}}.clipped(all), [&](const Index3& near) {
                const auto found = seen.find(all.offset(near));
                if (found != seen.end() &&
                    blocks[i].change.box.grown(1.5 * lattice.voxel_size()).overlaps(blocks[found->second].change.box))
                    touching.join(i, found->second);
            });
        seen[all.offset(block)] = i;
    }
    const DisjointSets::Numbering sets = touching.numbered();
    std::vector<Change> regions(sets.count);
    for (std::size_t i = 0; i < blocks.size(); ++i) merge(regions[sets.set_of[i]], blocks[i].change);
    std::ranges::sort(regions, std::greater(), &Change::differing);
    return regions;
}

std::int64_t solid_outside(const Lattice& lattice, const IndexBox& shared, double tolerance) {
    const auto counts = lattice.collect<std::int64_t>({}, [&](const IndexBox& box, auto& out) {
        if (box.clipped(shared) == box) return;
        const Block block = lattice.read(box);
        if (block.is_constant() && block.values[0] > 0) return;
        std::int64_t& count = out.emplace_back(0);
        for_each_index(box,
                       [&](const Index3& at) { count += block.at(at) < -tolerance && !shared.contains(at) ? 1 : 0; });
    });
    return std::reduce(counts.begin(), counts.end());
}

}  // namespace

Difference compare_fields(const Lattice& before, const Lattice& after, const Tolerance& tolerance,
                          const Progress& progress) {
    const IndexBox shared = before.samples().clipped(after.samples());
    const Lattice common = (before.block_side() >= after.block_side() ? before : after).clipped(shared);
    const float limit = std::min(before.limit(), after.limit());
    std::vector<BlockChange> blocks = common.collect<BlockChange>(progress, [&](const IndexBox& box, auto& out) {
        const Block a = before.read(box), b = after.read(box);
        const bool both_far = a.is_constant() && b.is_constant() &&
                              std::clamp(a.values[0], -limit, limit) == std::clamp(b.values[0], -limit, limit);
        if (!both_far && a.values != b.values) out.push_back(compare_blocks(a, b, before, limit, tolerance));
    });

    Difference difference;
    difference.compared = shared.count();
    for (const BlockChange& block : blocks) {
        difference.mean += block.sum / difference.compared;
        merge(difference.total, block.change);
    }
    std::erase_if(blocks, [](const BlockChange& block) { return block.change.differing == 0; });
    difference.regions = group(blocks, common);
    difference.unmatched_solid =
        solid_outside(before, shared, tolerance.distance) + solid_outside(after, shared, tolerance.distance);
    return difference;
}

}  // namespace kiln
