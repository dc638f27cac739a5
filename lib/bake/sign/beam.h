#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "bake/sign/shell.h"

namespace kiln {

/// Parts are counted in up to this many layers. A part's layers are the bits of one byte.
inline constexpr int kMaxLayers = 3;

/// In voxels: more than the nudge and any rounding.
inline constexpr double kBeamSlack = 1e-4;

/// Visits the faces that the lines along x through a row of tiles may cross.
template <class Visit>
void for_each_face_in_beam(const Shell& shell, std::int64_t tile_y, std::int64_t tile_z, const Visit& visit) {
    Box beam = box_of_tile({0, tile_y, tile_z});
    beam.min.x = shell.bounds().min.x, beam.max.x = shell.bounds().max.x;
    shell.tree.overlapping(beam.grown(kBeamSlack), visit);
}

/// The crossings of a shell by the 64 x 64 lines along x that pass through a row of tiles.
class Beam {
public:
    Beam(const Shell& shell, std::span<const std::uint8_t> layers_of_part, std::int64_t tile_y, std::int64_t tile_z);

    /// Sets the samples of tile `tile_x` that the parts of `layer` enclose at least `count` times, and clears the rest.
    void at_least(std::int64_t tile_x, int layer, int count, TileBits& out) const;

private:
    struct Step {
        std::int32_t x;  ///< The first sample past the crossing, from the start of tile `first_tile_`.
        std::uint16_t row;
        std::int8_t step;
        std::uint8_t layers;
    };
    using Counts = std::array<std::int16_t, kTileRows>;

    void rasterize(const Corners& triangle, std::uint8_t layers, const Box& beam, std::vector<Step>& steps) const;

    std::int64_t first_tile_ = 0;
    Buckets<Step> steps_;  ///< By tile, and sorted by x.
    /// For each tile and layer, an index into `counts_`: the counts on entering that tile.
    std::vector<std::array<std::uint32_t, kMaxLayers>> entry_;
    std::vector<Counts> counts_;
};

}  // namespace kiln
