#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/grid.h"

namespace kiln {

inline constexpr int kBrickSide = 8;
inline constexpr int kBrickSamples = kBrickSide * kBrickSide * kBrickSide;

/// 8 x 8 x 8 distances, x fastest. Brick `b` starts at sample `8 * b`.
using Brick = std::array<float, kBrickSamples>;

/// The narrow band within a box of bricks. Magnitudes stop at `Grid::band_limit()`; every sample keeps its own sign.
struct BrickSet {
    static constexpr std::uint32_t kOutside = 0xFFFFFFFF;  ///< Every sample is +band_limit.
    static constexpr std::uint32_t kInside = 0xFFFFFFFE;   ///< Every sample is -band_limit.

    IndexBox box;                      ///< In bricks.
    std::vector<std::uint32_t> slots;  ///< For each brick of `box`: kOutside, kInside or an index into `bricks`.
    std::vector<Brick> bricks;         ///< In the order of their slots.
};

}  // namespace kiln
