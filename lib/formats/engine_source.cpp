#include "formats/engine_source.h"

#include <algorithm>
#include <vector>

#include "formats/sample_boxes.h"

namespace kiln {

EngineSource::EngineSource(const SampleSource& source, EngineAxes axes, const Grid& from, const Grid& to)
    : source_(source),
      axes_(axes),
      from_(from),
      to_(to),
      factor_(to.voxel_size > from.voxel_size ? axes.units : 1 / axes.units) {}

IndexBox EngineSource::source_box(Layer layer, const IndexBox& box) const {
    if (layer != Layer::kBand) return axes_.turned(box);
    // Mirrored bricks straddle the source's by one sample.
    return axes_.turned(box.scaled(kBrickSide)).clipped(from_.samples).blocks(kBrickSide);
}

void EngineSource::turn(const IndexBox& box, const float* from, float* to) const {
    const IndexBox turned = axes_.turned(box);
    const std::int64_t width = box.size().x;
    for_each_row(box, [&](const Index3& at) {
        const float* first = from + turned.offset(axes_.turned(at));
        to = axes_.mirror_x ? std::reverse_copy(first + 1 - width, first + 1, to) : std::copy_n(first, width, to);
    });
}

void EngineSource::dense(const IndexBox& samples, std::span<float> out) const {
    std::vector<float> values(out.size());
    source_.dense(axes_.turned(samples), values);
    turn(samples, values.data(), out.data());
    change_band(out, from_.band_limit(), to_.band_limit(), factor_);
}

void EngineSource::coarse(const IndexBox& nodes, std::span<float> out) const {
    std::vector<float> values(out.size());
    source_.coarse(axes_.turned(nodes), values);
    turn(nodes, values.data(), out.data());
    change_band(out, 0, 0, factor_);
}

void EngineSource::band(const IndexBox& bricks, BrickSet& out) const {
    BrickSet set;
    source_.band(source_box(Layer::kBand, bricks), set);
    start_bricks(out, bricks);
    for_each_index(bricks, [&](const Index3& at) {
        const IndexBox samples = samples_of_brick(at);
        const IndexBox turned = axes_.turned(samples);
        const IndexBox parts = turned.blocks(kBrickSide).clipped(set.box);
        const std::uint32_t first = set.slots[set.box.offset(parts.begin)];
        const std::uint32_t last = set.slots[set.box.offset(parts.end - std::int64_t{1})];
        if (first >= BrickSet::kInside && first == last) return out.slots.push_back(first);
        Brick values;
        values.fill(from_.band_limit());
        expand_bricks(set.box, set.slots, values_of(set), from_.band_limit(), turned, values.data());
        Brick brick;
        turn(samples, values.data(), brick.data());
        change_band(brick, from_.band_limit(), to_.band_limit(), factor_);
        add_brick(out, brick, to_.band_limit());
    });
}

std::optional<Fingerprint> EngineSource::fingerprint(Layer layer, const IndexBox& box) const {
    return source_.fingerprint(layer, source_box(layer, box));
}

double EngineSource::work(Layer layer, const IndexBox& box) const {
    return source_.work(layer, source_box(layer, box));
}

}  // namespace kiln
