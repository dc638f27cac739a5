#pragma once

#include <atomic>
#include <functional>
#include <random>
#include <vector>

#include "field/volume_field.h"

namespace kiln::test {

using Shape = std::function<double(const Vec3&)>;

inline Shape ball(const Vec3& centre, double radius) {
    return [=](const Vec3& point) { return glm::distance(point, centre) - radius; };
}

/// An endless single-sided sheet, as the baker stores it: negative only at the corners of the cells that it crosses.
inline Shape sheet(const Vec3& normal, double offset, double voxel) {
    const double layer = voxel * (std::abs(normal.x) + std::abs(normal.y) + std::abs(normal.z));
    return [=](const Vec3& point) {
        const double height = glm::dot(point, normal) - offset;
        return height < -layer ? -height : height;
    };
}

/// Seeded numbers, points and directions.
class Dice {
public:
    double between(double low, double high) { return std::uniform_real_distribution(low, high)(engine_); }
    Vec3 within(double reach) { return {between(-reach, reach), between(-reach, reach), between(-reach, reach)}; }
    Vec3 direction() { return glm::normalize(within(1)); }

private:
    std::mt19937_64 engine_{7};
};

/// A volume whose chunks are computed from a shape when they are loaded.
class MadeVolume : public VolumeReader {
public:
    struct Counts {
        std::atomic<int> loads = 0;
        std::atomic<int> alive = 0;
        std::atomic<int> most_alive = 0;
    };

    MadeVolume(Shape shape, const Grid& grid, const Box& geometry = {}) : shape_(std::move(shape)) {
        description.grid = grid;
        description.band_limit = grid.band_limit();
        description.has_coarse = grid.band > 0;
        description.geometry = geometry;
    }

    const VolumeInfo& info() const override { return description; }

    Chunk load(const Index3& chunk) const override {
        const Grid& grid = description.grid;
        if (grid.band == 0)
            return dense(chunk, grid.samples, [&](const Index3& at) { return shape_(grid.position(at)); });
        const auto store = make_store();
        const IndexBox box = IndexBox{chunk, chunk + std::int64_t{1}}
                                 .scaled(grid.chunk_size / kBrickSide)
                                 .clipped(grid.samples.blocks(kBrickSide));
        const float limit = grid.band_limit();
        for_each_index(box, [&](const Index3& brick) {
            std::vector<float> values;
            for_each_index(IndexBox{brick, brick + std::int64_t{1}}.scaled(kBrickSide), [&](const Index3& at) {
                values.push_back(std::clamp(static_cast<float>(shape_(grid.position(at))), -limit, limit));
            });
            if (std::abs(values[0]) == limit && std::ranges::count(values, values[0]) == kBrickSamples)
                return store->slots.push_back(values[0] > 0 ? BrickSet::kOutside : BrickSet::kInside);
            store->slots.push_back(store->values.size() / kBrickSamples);
            store->values.insert(store->values.end(), values.begin(), values.end());
        });
        return {box, store->slots, store->values, store};
    }

    Chunk load_coarse(const Index3& chunk) const override {
        const Grid& grid = description.grid;
        IndexBox nodes = IndexBox{grid.samples.begin, grid.samples.end - std::int64_t{1}}.blocks(kCoarseStride);
        nodes.end += 1;
        return dense(chunk, nodes, [&](const Index3& at) {
            return std::abs(shape_(grid.position(at * std::int64_t{kCoarseStride})));
        });
    }

    VolumeInfo description;
    std::shared_ptr<Counts> counts = std::make_shared<Counts>();

private:
    struct Store {
        std::vector<std::uint32_t> slots;
        std::vector<float> values;
    };

    std::shared_ptr<Store> make_store() const {
        ++counts->loads;
        counts->most_alive = std::max(counts->most_alive.load(), ++counts->alive);
        return {new Store, [tally = counts](Store* store) {
                    --tally->alive;
                    delete store;
                }};
    }

    Chunk dense(const Index3& chunk, const IndexBox& all, const std::function<double(const Index3&)>& value) const {
        IndexBox box = IndexBox{chunk, chunk + std::int64_t{1}}.scaled(description.grid.chunk_size);
        box.end += 1;
        box = box.clipped(all);
        const auto store = make_store();
        for_each_index(box, [&](const Index3& at) { store->values.push_back(static_cast<float>(value(at))); });
        return {box, {}, store->values, store};
    }

    Shape shape_;
};

/// The cube within `reach` samples of the origin.
inline Grid cube_grid(double voxel, int reach, int band, int chunk_size = 16) {
    return {voxel, {Index3(-reach), Index3(reach + 1)}, chunk_size, band};
}

inline std::unique_ptr<Field> made_field(const Shape& shape, const Grid& grid, const VolumeOptions& options = {},
                                         const Box& geometry = {}) {
    return make_volume_field(std::make_unique<MadeVolume>(shape, grid, geometry), options);
}

}  // namespace kiln::test
