#include "bake/sign/beam.h"

#include <cmath>

namespace kiln {
namespace {

// std::floor is a library call where SSE4.1 cannot be assumed.
std::int64_t round_down(double value) {
    const auto cut = static_cast<std::int64_t>(value);
    return cut - (static_cast<double>(cut) > value ? 1 : 0);
}

/// The whole numbers from `low` to `high` that lie within `first` to `last`.
std::pair<std::int64_t, std::int64_t> lines_within(double low, double high, double first, double last) {
    return {round_down(std::max(low, first) - kBeamSlack) + 1, round_down(std::min(high, last) + kBeamSlack)};
}

/// The extent along y of a triangle's slice at `z`.
std::pair<double, double> slice_at(const Corners& t, double z) {
    std::pair extent{kInfinity, -kInfinity};
    for (int i = 0; i < 3; ++i) {
        const Vec3& a = t[i];
        const Vec3& b = t[(i + 1) % 3];
        const double from = a.z - z - kNudge.z;
        const double to = b.z - z - kNudge.z;
        if (from * to > 0 || from == to) continue;
        const double y = a.y + (b.y - a.y) * (from / (from - to));
        extent = {std::min(extent.first, y), std::max(extent.second, y)};
    }
    return extent;
}

}  // namespace

void Beam::rasterize(const Corners& triangle, std::uint8_t layers, const Box& beam, std::vector<Step>& steps) const {
    const Box box = box_of(triangle);
    const auto [first_z, last_z] = lines_within(box.min.z, box.max.z, beam.min.z, beam.max.z);
    const Index3 corner(first_tile_ * kTileSide, beam.min.y, beam.min.z);
    for (std::int64_t z = first_z; z <= last_z; ++z) {
        const auto [low, high] = box.size().y > 4 ? slice_at(triangle, z) : std::pair(box.min.y, box.max.y);
        if (low > high) continue;
        const auto [first_y, last_y] = lines_within(low, high, beam.min.y, beam.max.y);
        for (std::int64_t y = first_y; y <= last_y; ++y)
            if (const auto crossing = cross_along<0>(triangle, Vec3(0, y, z)))
                steps.push_back({static_cast<std::int32_t>(round_down(crossing->at) + 1 - corner.x),
                                 static_cast<std::uint16_t>(y - corner.y + kTileSide * (z - corner.z)),
                                 static_cast<std::int8_t>(crossing->step), layers});
    }
}

Beam::Beam(const Shell& shell, std::span<const std::uint8_t> layers_of_part, std::int64_t tile_y, std::int64_t tile_z) {
    const Box all = shell.bounds().grown(2);
    const Box beam = box_of_tile({0, tile_y, tile_z});
    first_tile_ = floor_div(round_down(all.min.x), kTileSide);

    thread_local std::vector<Step> found;
    found.clear();
    for_each_face_in_beam(shell, tile_y, tile_z, [&](std::uint32_t face) {
        const std::uint8_t layers = layers_of_part[shell.part_of[face]];
        if (layers != 0) rasterize(shell.corners(face), layers, beam, found);
    });
    if (found.empty()) return;
    const Buckets<Step> by_sample(kTileSide, found, [](const Step& step) { return step.x % kTileSide; });
    const std::size_t tiles = floor_div(round_down(all.max.x), kTileSide) - first_tile_ + 1;
    steps_ = Buckets<Step>(tiles, by_sample.all(), [](const Step& step) { return step.x / kTileSide; });

    counts_.emplace_back();
    entry_.resize(tiles + 1);
    for (std::size_t tile = 0; tile < tiles; ++tile) {
        entry_[tile + 1] = entry_[tile];
        std::uint8_t present = 0;
        for (const Step& step : steps_[tile]) present |= step.layers;
        for (int layer = 0; layer < kMaxLayers; ++layer) {
            if ((present >> layer & 1) == 0) continue;
            Counts counts = counts_[entry_[tile][layer]];
            for (const Step& step : steps_[tile]) counts[step.row] += step.step * (step.layers >> layer & 1);
            entry_[tile + 1][layer] = counts_.size();
            counts_.push_back(counts);
        }
    }
}

void Beam::at_least(std::int64_t tile_x, int layer, int count, TileBits& out) const {
    const auto all_if = [](bool condition) { return std::uint64_t{0} - static_cast<std::uint64_t>(condition); };
    const auto tile = static_cast<std::size_t>(tile_x - first_tile_);
    if (tile >= steps_.size()) return out.rows.fill(all_if(0 >= count));
    Counts counts = counts_[entry_[tile][layer]];
    for (int row = 0; row < kTileRows; ++row) out.rows[row] = all_if(counts[row] >= count);
    if (entry_[tile + 1][layer] == entry_[tile][layer]) return;
    for (const Step& step : steps_[tile]) {
        counts[step.row] += step.step * (step.layers >> layer & 1);
        const std::uint64_t onwards = ~std::uint64_t{0} << step.x % kTileSide;
        out.rows[step.row] = (out.rows[step.row] & ~onwards) | (all_if(counts[step.row] >= count) & onwards);
    }
}

}  // namespace kiln
