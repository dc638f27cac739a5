#include "formats/vdb_leaf.h"

#include <cstring>

#include "core/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/vdb_leaf.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {
namespace {

#include "core/masks-inl.h"

constexpr int kPlane = kBrickSide * kBrickSide;

/// Transposes 4 x 4 values whose rows lie a plane apart.
HWY_INLINE void transpose(const float* from, float* to) {
    using Four = float __attribute__((vector_size(16)));
    Four row[4];
    for (int i = 0; i < 4; ++i) std::memcpy(&row[i], from + i * kPlane, sizeof(Four));
    const auto zip = [&] {
        const Four a = row[0], b = row[1], c = row[2], d = row[3];
        row[0] = __builtin_shufflevector(a, c, 0, 4, 1, 5);
        row[1] = __builtin_shufflevector(a, c, 2, 6, 3, 7);
        row[2] = __builtin_shufflevector(b, d, 0, 4, 1, 5);
        row[3] = __builtin_shufflevector(b, d, 2, 6, 3, 7);
    };
    zip();
    zip();
    for (int i = 0; i < 4; ++i) std::memcpy(to + i * kPlane, &row[i], sizeof(Four));
}

void make_leaf(const Brick& brick, float limit, VdbLeaf& leaf) {
    alignas(64) Brick turned;
    for (int row = 0; row < kPlane; row += kBrickSide)
        for (int z = 0; z < kBrickSide; z += 4)
            for (int x = 0; x < kBrickSide; x += 4)
                transpose(&brick[x + row + kPlane * z], &turned[z + row + kPlane * x]);

    const hn::ScalableTag<float> d;
    int count = 0;
    for (int x = 0; x < kBrickSide; ++x) {
        std::uint64_t active = 0;
        std::uint64_t outside = 0;
        for (std::size_t bit = 0; bit < kPlane; bit += Lanes(d)) {
            const auto values = Load(d, &turned[kPlane * x + bit]);
            const auto within = Abs(values) < Set(d, limit);
            StoreU(packed(d, values, within), d, &leaf.values[count]);
            count += static_cast<int>(CountTrue(d, within));
            active |= bits_of(d, within) << bit;
            outside |= bits_of(d, values >= Set(d, limit)) << bit;
        }
        leaf.active[x] = active;
        leaf.outside[x] = outside;
    }
    leaf.count = count;
}

}  // namespace
}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln {

void make_vdb_leaf(const Brick& brick, float limit, VdbLeaf& leaf) {
    KILN_SIMD_DISPATCH(make_leaf)(brick, limit, leaf);
}

}  // namespace kiln
#endif
