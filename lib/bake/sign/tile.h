#pragma once

#include <array>
#include <cstdint>

#include "core/grid.h"

namespace kiln {

/// Signs are decided in cubes of this many samples a side, fixed to the world lattice, so that no approximation
/// depends on the box that is baked.
inline constexpr int kTileSide = 64;
inline constexpr int kTileRows = kTileSide * kTileSide;

/// A sample's sign is that of a point this far beside it. Levels are full of faces that pass exactly through samples,
/// and two ways of computing on which side they lie would not agree.
inline constexpr Vec3 kNudge{1.3247179572e-6, 2.2360679775e-6, 3.1415926536e-6};

/// One bit for each sample of a tile: bit x of row `y + 64 * z`.
struct TileBits {
    std::array<std::uint64_t, kTileRows> rows;

    /// Calls `visit(row, mask)` for the rows of a cube within the tile.
    template <class Visit>
    static void for_each_row(const glm::ivec3& first, int side, Visit&& visit) {
        const std::uint64_t mask = ~std::uint64_t{0} >> (kTileSide - side) << first.x;
        for (int z = first.z; z < first.z + side; ++z)
            for (int y = first.y; y < first.y + side; ++y) visit(y + kTileSide * z, mask);
    }

    bool all_set(const glm::ivec3& first, int side) const {
        if ((rows[first.y + kTileSide * first.z] >> first.x & 1) == 0) return false;
        std::uint64_t clear = 0;
        for_each_row(first, side, [&](int row, std::uint64_t mask) { clear |= ~rows[row] & mask; });
        return clear == 0;
    }
};

inline Box box_of_tile(const Index3& tile) {
    const Vec3 first(tile * std::int64_t{kTileSide});
    return {first, first + (kTileSide - 1.0)};
}

}  // namespace kiln
