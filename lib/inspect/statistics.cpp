#include "inspect/statistics.h"

#include <array>

namespace kiln {
namespace {

void merge(Statistics& all, const Statistics& part) {
    all = {std::min(all.min, part.min), std::max(all.max, part.max), all.inside + part.inside};
}

Statistics measure_values(std::span<const float> values, float per_voxel) {
    const auto share = [per_voxel](float value) { return std::min(std::max(0.5F - value * per_voxel, 0.0F), 1.0F); };
    // Separate lanes let the compiler use vector instructions without reordering a sum.
    constexpr std::size_t kLanes = 16;
    std::array<float, kLanes> low, high, inside{};
    low.fill(values[0]), high.fill(values[0]);
    for (; values.size() >= kLanes; values = values.subspan(kLanes)) {
        for (std::size_t lane = 0; lane < kLanes; ++lane) {
            const float value = values[lane];
            low[lane] = value < low[lane] ? value : low[lane];
            high[lane] = value > high[lane] ? value : high[lane];
            inside[lane] += share(value);
        }
    }
    Statistics all;
    for (std::size_t lane = 0; lane < kLanes; ++lane) merge(all, {low[lane], high[lane], inside[lane]});
    for (const float value : values) merge(all, {value, value, share(value)});
    return all;
}

}  // namespace

Statistics measure(const Lattice& lattice, const Progress& progress) {
    const auto measure_block = [&](const IndexBox& box, std::vector<Statistics>& out) {
        const Block block = lattice.read(box);
        out.push_back(measure_values(block.values, 1 / lattice.voxel_size()));
        if (block.is_constant()) out.back().inside *= box.count();
    };
    Statistics all;
    for (const Statistics& part : lattice.collect<Statistics>(progress, measure_block)) merge(all, part);
    if (!lattice.info().is_signed) all.inside = 0;
    return all;
}

}  // namespace kiln
