#pragma once

#include <algorithm>
#include <span>

#include "core/bricks.h"
#include "core/grid.h"

namespace kiln {

inline IndexBox grown(const IndexBox& box, std::int64_t margin) { return {box.begin - margin, box.end + margin}; }

inline IndexBox samples_of_brick(const Index3& brick) {
    return IndexBox{brick, brick + std::int64_t{1}}.scaled(kBrickSide);
}

/// Calls `visit` with the first position of each row of `box`.
template <class Visit>
void for_each_row(const IndexBox& box, Visit&& visit) {
    if (!box.empty()) for_each_index({box.begin, {box.begin.x + 1, box.end.y, box.end.z}}, visit);
}

/// Copies the positions that two boxes share, each `width` elements long.
template <class Element>
void copy_shared(const IndexBox& from_box, const Element* from, const IndexBox& to_box, Element* to, int width = 1) {
    const IndexBox shared = from_box.clipped(to_box);
    for_each_row(shared, [&](const Index3& at) {
        std::copy_n(from + from_box.offset(at) * width, shared.size().x * width, to + to_box.offset(at) * width);
    });
}

/// Fills the samples of `box` that a set of bricks covers. `values` holds the stored bricks, one after the other.
void expand_bricks(const IndexBox& bricks, std::span<const std::uint32_t> slots, std::span<const float> values,
                   float limit, const IndexBox& box, float* out);

/// Empties `set` for `bricks`, keeping its memory.
void start_bricks(BrickSet& set, const IndexBox& bricks);

/// Adds the next brick of `set`, as a slot alone where it is wholly outside or inside.
void add_brick(BrickSet& set, const Brick& brick, float limit);

/// Gives samples beyond `samples` the band limit and the sign of the nearest sample within, so that stored bytes
/// depend on nothing outside the grid.
void trim_bricks(BrickSet& set, const IndexBox& samples, float limit);

inline std::span<const float> values_of(const BrickSet& set) {
    return {reinterpret_cast<const float*>(set.bricks.data()), set.bricks.size() * kBrickSamples};
}

/// Moves values from one band to another that is no wider, scaling them by `factor`. A limit of 0 means no band.
void change_band(std::span<float> values, float from_limit, float to_limit, double factor = 1);

}  // namespace kiln
