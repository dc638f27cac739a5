#include "formats/vdb_leaf.h"

#include <cmath>

namespace kiln {

void make_vdb_leaf(const Brick& brick, float limit, VdbLeaf& leaf) {
    int count = 0;
    for (int x = 0; x < kBrickSide; ++x) {
        std::uint64_t active = 0;
        std::uint64_t outside = 0;
        for (int bit = 0; bit < 64; ++bit) {
            const float value = brick[x + 8 * (bit >> 3) + 64 * (bit & 7)];
            const bool within = std::abs(value) < limit;
            leaf.values[count] = value;
            count += within ? 1 : 0;
            active |= std::uint64_t{within} << bit;
            outside |= std::uint64_t{value >= limit} << bit;
        }
        leaf.active[x] = active;
        leaf.outside[x] = outside;
    }
    leaf.count = count;
}

}  // namespace kiln
