#include "formats/sample_boxes.h"

#include <cmath>
#include <limits>
#include <optional>

namespace kiln {
namespace {

std::optional<std::uint32_t> uniform_slot(const Brick& brick, float limit) {
    const float first = brick.front();
    if (std::abs(first) != limit || !std::ranges::all_of(brick, [=](float value) { return value == first; })) return {};
    return first < 0 ? BrickSet::kInside : BrickSet::kOutside;
}

void trim_brick(Brick& brick, const IndexBox& box, const IndexBox& kept, float limit) {
    const glm::ivec3 first(kept.begin - box.begin);
    const glm::ivec3 last(kept.end - box.begin - std::int64_t{1});
    for (int row = 0; row < kBrickSide * kBrickSide; ++row) {
        const int nearest_row =
            std::clamp(row % kBrickSide, first.y, last.y) + kBrickSide * std::clamp(row / kBrickSide, first.z, last.z);
        float* const to = &brick[row * kBrickSide];
        const float* const from = &brick[nearest_row * kBrickSide];
        const auto limited = [limit](float value) { return value < 0 ? -limit : limit; };
        if (nearest_row != row) std::transform(from, from + kBrickSide, to, limited);
        std::fill(to, to + first.x, limited(from[first.x]));
        std::fill(to + last.x + 1, to + kBrickSide, limited(from[last.x]));
    }
}

}  // namespace

void expand_bricks(const IndexBox& bricks, std::span<const std::uint32_t> slots, std::span<const float> values,
                   float limit, const IndexBox& box, float* out) {
    for_each_index(bricks.clipped(box.blocks(kBrickSide)), [&](const Index3& brick) {
        const std::uint32_t slot = slots[bricks.offset(brick)];
        const IndexBox samples = samples_of_brick(brick);
        if (slot < BrickSet::kInside) return copy_shared(samples, &values[std::size_t{slot} * kBrickSamples], box, out);
        const IndexBox shared = samples.clipped(box);
        for_each_row(shared, [&](const Index3& at) {
            std::fill_n(out + box.offset(at), shared.size().x, slot == BrickSet::kInside ? -limit : limit);
        });
    });
}

void start_bricks(BrickSet& set, const IndexBox& bricks) {
    set.box = bricks;
    set.slots.clear();
    set.bricks.clear();
}

void add_brick(BrickSet& set, const Brick& brick, float limit) {
    const auto uniform = uniform_slot(brick, limit);
    set.slots.push_back(uniform.value_or(set.bricks.size()));
    if (!uniform) set.bricks.push_back(brick);
}

void trim_bricks(BrickSet& set, const IndexBox& samples, float limit) {
    if (const IndexBox all = set.box.scaled(kBrickSide); all.clipped(samples) == all) return;
    std::uint32_t stored = 0;
    std::size_t next = 0;
    for_each_index(set.box, [&](const Index3& at) {
        std::uint32_t& slot = set.slots[next++];
        if (slot >= BrickSet::kInside) return;
        Brick& brick = set.bricks[slot];
        const IndexBox box = samples_of_brick(at);
        if (const IndexBox kept = box.clipped(samples); kept != box) {
            trim_brick(brick, box, kept, limit);
            if (const auto uniform = uniform_slot(brick, limit)) {
                slot = *uniform;
                return;
            }
        }
        if (slot != stored) set.bricks[stored] = brick;
        slot = stored++;
    });
    set.bricks.resize(stored);
}

void change_band(std::span<float> values, float from_limit, float to_limit, double factor) {
    if (from_limit == to_limit && factor == 1) return;
    constexpr float kNone = std::numeric_limits<float>::infinity();
    const float from = from_limit > 0 ? from_limit : kNone;
    const float to = to_limit > 0 ? to_limit : kNone;
    for (float& value : values) {
        const float magnitude = std::abs(value);
        const auto scaled = static_cast<float>(magnitude * factor);
        value = std::copysign(magnitude >= from || scaled > to ? to : scaled, value);
    }
}

}  // namespace kiln
