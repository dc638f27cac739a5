#include "bake/distance/kernel.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <vector>

#include "core/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bake/distance/kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {
namespace {

#include "bake/distance/descent-inl.h"

constexpr int kLeafSamples = 128;
// A leaf with more candidates than this is split once more.
constexpr std::size_t kDirectCandidates = 12;

/// The positions of a leaf's samples, padded with copies of the first.
struct alignas(64) LeafShape {
    float x[kLeafSamples], y[kLeafSamples], z[kLeafSamples];
};

const LeafShape* leaf_shapes() {
    static const std::vector<LeafShape> shapes = [] {
        const IndexBox sizes{Index3(1), Index3(kLeafSide + 1)};
        std::vector<LeafShape> all(sizes.count());
        for_each_index(sizes, [&](const Index3& size) {
            LeafShape& shape = all[sizes.offset(size)];
            int i = 0;
            for_each_index({Index3(0), size},
                           [&](const Vec3f& at) { shape.x[i] = at.x, shape.y[i] = at.y, shape.z[i++] = at.z; });
        });
        return all;
    }();
    return shapes.data();
}

/// Writes the least squared distance at each sample of the leaves.
class Leaves {
public:
    static constexpr bool kOnlyNearest = true;

    Leaves(const DistanceJob& job, float* out) : job_(job), out_(out + job.start), row_(job.row), slice_(job.slice) {}
    Leaves(const DistanceJob& job, const Index3& first_brick, BrickSet& bricks)
        : job_(job), row_(kBrickSide), slice_(kBrickSide * kBrickSide), bricks_(&bricks), first_brick_(first_brick) {}

    HWY_INLINE bool needs_split(const Block& block, List list) {
        const int side = block.side();
        if (bricks_ != nullptr && side == kBrickSide) start_brick(block.first);
        if (side > kLeafSide || (side > 3 && list.size() > kDirectCandidates)) return true;
        evaluate(block, list);
        return false;
    }

private:
    void start_brick(const glm::ivec3& first) {
        bricks_->slots[bricks_->box.offset(first_brick_ + Index3(first / kBrickSide))] = bricks_->bricks.size();
        out_ = bricks_->bricks.emplace_back().data();
        std::fill_n(out_, kBrickSamples, kFar);
        out_first_ = first;
    }

    /// The least squared distance at `kCount` vectors of the leaf's samples, from sample `i` on.
    template <int kCount, class D>
    HWY_INLINE void least_of(D d, const LeafShape& shape, std::size_t i, const Vec3f& first, List list,
                             float* out) const {
        using V = hn::Vec<D>;
        const V stride = Set(d, job_.stride);
        const Point<V> sample{fused(Load(d, shape.x + i), stride, Set(d, first.x)),
                              fused(Load(d, shape.y + i), stride, Set(d, first.y)),
                              fused(Load(d, shape.z + i), stride, Set(d, first.z))};
        V least[kCount];
        for (V& value : least) value = Set(d, kFar);
        for (const std::uint32_t candidate : list) {
#pragma GCC unroll 4
            for (int z = 0; z < kCount; ++z) {
                const Point<V> layer{sample.x, sample.y, sample.z + Set(d, z * job_.stride)};
                least[z] =
                    Min(least[z], separation(d, job_.triangles[candidate], z == 0 ? sample : layer).squared_length());
            }
        }
        for (int z = 0; z < kCount; ++z) Store(least[z], d, out + i + 16 * z);
    }

    template <int kWidth>
    HWY_INLINE void write_rows(const float* values, int rows, int slices, float* out) const {
        for (int z = 0; z < slices; ++z)
            for (int y = 0; y < rows; ++y, values += kWidth)
                std::memcpy(out + y * row_ + z * slice_, values, kWidth * sizeof(float));
    }

    /// The least squared distance at each sample of a leaf, x fastest.
    HWY_INLINE void measure(const Block& block, List list, float* least) const {
        const glm::ivec3 size = block.size;
        const LeafShape& shape = shapes_[size.x - 1 + kLeafSide * (size.y - 1 + kLeafSide * (size.z - 1))];
        const Vec3f first = job_.first + Vec3f(block.first) * job_.stride;
        const std::size_t count = size.x * size.y * size.z;
        if (count <= 8) {
            for (std::size_t i = 0; i < 8; i += Lanes(Eight())) least_of<1>(Eight(), shape, i, first, list, least);
        } else if (size == glm::ivec3(4)) {
            // The four layers share the x and y terms of each coordinate.
            for (std::size_t i = 0; i < 16; i += Lanes(Wide())) least_of<4>(Wide(), shape, i, first, list, least);
        } else {
            for (std::size_t i = 0; i < count; i += Lanes(Wide())) least_of<1>(Wide(), shape, i, first, list, least);
        }
    }

    HWY_NOINLINE void unveil(const Block& block, List veiled, float* least) const {
        alignas(64) float to_veiled[kLeafSamples];
        measure(block, veiled, to_veiled);
        int i = 0;
        for_each_index({block.first, block.first + block.size}, [&](const glm::ivec3& at) HWY_ATTR {
            const auto bit = static_cast<std::uint64_t>(job_.index_of(at));
            if ((job_.inside[bit / 64] >> bit % 64 & 1) == 0) least[i] = std::min(least[i], to_veiled[i]);
            ++i;
        });
    }

    HWY_INLINE void evaluate(const Block& block, List list) const {
        alignas(64) float least[kLeafSamples];
        const std::size_t unveiled = job_.count_unveiled(list);
        measure(block, list.first(unveiled), least);
        if (unveiled < list.size()) unveil(block, list.subspan(unveiled), least);

        const glm::ivec3 size = block.size;
        const glm::ivec3 at = block.first - out_first_;
        float* out = out_ + at.x + at.y * row_ + at.z * slice_;
        if (size == glm::ivec3(2)) return write_rows<2>(least, 2, 2, out);
        if (size == glm::ivec3(4)) return write_rows<4>(least, 4, 4, out);
        switch (size.x) {
            case 1:
                return write_rows<1>(least, size.y, size.z, out);
            case 2:
                return write_rows<2>(least, size.y, size.z, out);
            case 3:
                return write_rows<3>(least, size.y, size.z, out);
            case 4:
                return write_rows<4>(least, size.y, size.z, out);
            default:
                return write_rows<5>(least, size.y, size.z, out);
        }
    }

    const DistanceJob job_;
    float* out_ = nullptr;
    glm::ivec3 out_first_{0};
    std::int64_t row_;
    std::int64_t slice_;
    BrickSet* bricks_ = nullptr;
    Index3 first_brick_{0};
    const LeafShape* shapes_ = leaf_shapes();
};

void dense_distances(const DistanceJob& job, float* out) {
    Leaves leaves(job, out);
    Descent(job, leaves).run();
}

void brick_distances(const DistanceJob& job, const Index3& first_brick, BrickSet& out) {
    Leaves leaves(job, first_brick, out);
    Descent(job, leaves).run();
}

Vec3f way_to_point(const FramedTriangle& triangle, const Vec3f& point) {
    const One d;
    const Point<hn::Vec<One>> sample{Set(d, point.x), Set(d, point.y), Set(d, point.z)};
    const auto way = grid_vector(d, triangle, separation(d, triangle, sample));
    return {GetLane(way.x), GetLane(way.y), GetLane(way.z)};
}

/// Finishes samples from `i` on, for as long as whole vectors remain.
template <class D>
HWY_INLINE bool finish_run(D d, std::size_t& i, const float* squared, std::size_t count, const std::uint8_t* inside,
                           float voxel_size, float limit, float* out) {
    auto least = Set(d, limit);
    for (; i + Lanes(d) <= count; i += Lanes(d)) {
        const auto value = magnitude(LoadU(d, squared + i), Set(d, voxel_size), Set(d, limit));
        least = Min(least, value);
        std::uint64_t bits = 0;
        if (inside != nullptr) std::memcpy(&bits, inside + i / 8, (MaxLanes(D()) + 7) / 8);
        bits >>= i % 8;
        // Subtracting from zero never gives -0, which readers would take for inside.
        StoreU(IfThenElse(LoadMaskBits(d, reinterpret_cast<std::uint8_t*>(&bits)), Zero(d) - value, value), d, out + i);
    }
    return !AllFalse(d, least < Set(d, limit));
}

bool finish(const float* squared, std::size_t count, const std::uint8_t* inside, float voxel_size, float limit,
            float* out) {
    std::size_t i = 0;
    const bool near = finish_run(Wide(), i, squared, count, inside, voxel_size, limit, out);
    return finish_run(One(), i, squared, count, inside, voxel_size, limit, out) || near;
}

}  // namespace
}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln {

void SimdEngine::dense(const DistanceJob& job, float* out) const { KILN_SIMD_DISPATCH(dense_distances)(job, out); }

void SimdEngine::bricks(const DistanceJob& job, const Index3& first_brick, BrickSet& out) const {
    KILN_SIMD_DISPATCH(brick_distances)(job, first_brick, out);
}

Vec3f way_from(const FramedTriangle& triangle, const Vec3f& point) {
    return KILN_SIMD_DISPATCH(way_to_point)(triangle, point);
}

bool finish_distances(const float* squared, std::size_t count, const std::uint8_t* inside, float voxel_size,
                      float limit, float* out) {
    return KILN_SIMD_DISPATCH(finish)(squared, count, inside, voxel_size, limit, out);
}

}  // namespace kiln
#endif
