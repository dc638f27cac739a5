#include "scene/shape_source.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/hash.h"

namespace kiln::scene {
namespace {

class ShapeSource final : public SampleSource {
public:
    ShapeSource(Shape shape, const Grid& grid, bool is_signed, std::optional<std::uint64_t> hash)
        : shape_(std::move(shape)), grid_(grid), is_signed_(is_signed), hash_(hash) {}

    void dense(const IndexBox& samples, std::span<float> out) const override {
        evaluate(samples, 1, out);
        const float limit = grid_.band > 0 ? grid_.band_limit() : std::numeric_limits<float>::max();
        for (float& value : out) value = std::clamp(is_signed_ ? value : std::abs(value), -limit, limit);
    }

    void band(const IndexBox& bricks, BrickSet& out) const override {
        out.box = bricks;
        out.slots.clear();
        out.bricks.clear();
        std::vector<float> centres(bricks.count());
        evaluate(bricks, kBrickSide, centres, Index3(kBrickSide / 2));
        // No sample is more than 4 * sqrt(3) voxels from the centre. The rest allows for the errors of volumes.
        const double reach = (grid_.band + 7) * grid_.voxel_size + 4 * shape_->extent().voxel_size;
        for_each_index(bricks, [&](const Index3& at) {
            const float centre = centres[bricks.offset(at)];
            const std::uint32_t uniform = is_signed_ && centre < 0 ? BrickSet::kInside : BrickSet::kOutside;
            out.slots.push_back(uniform);
            if (std::abs(centre) > reach) return;
            Brick& brick = out.bricks.emplace_back();
            dense(IndexBox{at, at + Index3(1)}.scaled(kBrickSide), brick);
            const float beyond = uniform == BrickSet::kInside ? -grid_.band_limit() : grid_.band_limit();
            if (std::ranges::count(brick, beyond) == kBrickSamples)
                out.bricks.pop_back();
            else
                out.slots.back() = out.bricks.size() - 1;
        });
    }

    void coarse(const IndexBox& nodes, std::span<float> out) const override {
        evaluate(nodes, kCoarseStride, out);
        for (float& value : out) value = std::abs(value);
    }

    std::optional<Fingerprint> fingerprint(Layer layer, const IndexBox& box) const override {
        if (!hash_) return {};
        const std::array<double, 4> settings{grid_.voxel_size, 1.0 * grid_.band, is_signed_ ? 1.0 : 0.0,
                                             1.0 * static_cast<int>(layer)};
        const std::uint64_t hash = hash_value(box, hash_value(settings, *hash_));
        return Fingerprint::of(hash, hash);
    }

private:
    /// The values at sample `stride * i + shift` for each `i` of `box`, in compact batches, which cull best.
    void evaluate(const IndexBox& box, std::int64_t stride, std::span<float> out, Index3 shift = Index3(0)) const {
        const Index3 tile = box.size().z == 1 ? Index3(16, 16, 1) : Index3(8, 8, 4);
        Scratch scratch;
        const PointBuffer points = scratch.points();
        double* values = scratch.numbers();
        for_each_index({Index3(0), (box.size() + tile - Index3(1)) / tile}, [&](const Index3& index) {
            const IndexBox part = box.clipped({box.begin + index * tile, box.begin + (index + Index3(1)) * tile});
            int count = 0;
            for_each_index(part, [&](const Index3& at) { points.set(count++, grid_.position(at * stride + shift)); });
            shape_->evaluate(points.first(count), {values, nullptr});
            count = 0;
            for_each_index(part, [&](const Index3& at) { out[box.offset(at)] = stored_value(values[count++]); });
        });
    }

    Shape shape_;
    Grid grid_;
    bool is_signed_;
    std::optional<std::uint64_t> hash_;
};

}  // namespace

std::unique_ptr<SampleSource> make_shape_source(Shape shape, const Grid& grid, bool is_signed,
                                                std::optional<std::uint64_t> hash) {
    return std::make_unique<ShapeSource>(std::move(shape), grid, is_signed, hash);
}

}  // namespace kiln::scene
