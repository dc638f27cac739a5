#pragma once

#include <array>
#include <memory>
#include <numbers>

#include "field/page_cache.h"
#include "field/volume_field.h"

namespace kiln {

/// The samples or bricks of a volume, cut into pages.
struct PageGrid {
    Index3 first_chunk{0};  ///< On the world lattice.
    Cell shift{0};          ///< Added to a position before it is divided by `side`.
    Cell counts{0};
    std::uint32_t side = 1;
    std::uint64_t first_id = 0;

    Cell page_of(const Cell& at) const { return clamped(Cell(glm::uvec3(at + shift) / side), Cell(0), counts - 1); }
    std::uint64_t id(const Cell& page) const {
        return first_id + page.x + counts.x * (page.y + std::uint64_t{1} * counts.y * page.z);
    }
    std::uint64_t end_id() const { return id({0, 0, counts.z}); }
};

/// What rays have learnt about a cube of bricks. Any thread may fill in a brick, as all would write the same.
struct BrickMap {
    static constexpr int kSide = 8;
    static constexpr int kBricks = kSide * kSide * kSide;
    static constexpr std::uint16_t kUnknown = 0;
    static constexpr std::uint16_t kMarked = 1;  ///< Some cells may hold the surface or a solid.
    static constexpr std::uint16_t kClear = 2;   ///< None does, nor any within `state - kClear` voxels of the brick.

    /// For each layer of a brick's cells, bit `x + 8 * y`.
    using Marks = std::array<std::atomic<std::uint64_t>, kBrickSide>;

    mutable std::array<std::atomic<std::uint16_t>, kBricks> states;
    mutable std::array<Marks, kBricks> marks;
};

/// A stored volume's layout and loaded pages. Positions in it are in voxels from the start of its first chunk.
struct Volume {
    Volume(std::unique_ptr<VolumeReader> source, const VolumeOptions& options);

    Vec3 to_lattice(const Vec3& point) const { return (point - origin) * per_voxel; }
    bool banded() const { return info.band_limit > 0; }
    /// The most by which an interpolated value can exceed the distance to the surface.
    double interpolation_error() const { return std::numbers::sqrt3 / 2 * voxel + info.value_error; }

    Page load_fine(const Cell& page) const;
    Page load_coarse(const Cell& page) const;
    static Page make_brick_map(const Cell& page);

    std::unique_ptr<VolumeReader> reader;
    VolumeInfo info;
    bool tricubic;
    double voxel;
    double per_voxel;
    Index3 base;  ///< Position zero on the world lattice.
    Vec3 origin;  ///< Position zero in the world.
    Cell first;   ///< The first and last stored samples.
    Cell last;
    Box lattice_box;
    Box bounds;    ///< In the world, as is `geometry`.
    Box geometry;  ///< Never empty.
    bool cropped;  ///< Geometry reaches beyond the bounds.
    float clamp;   ///< A magnitude of this or more is the band's limit and no distance. Infinite where dense.
    float skin;    ///< The least value at which rays stop: above zero only where there is no sign.
    PageGrid fine;
    PageGrid coarse;
    PageGrid brick_maps;
    std::array<Brick, 2> uniform_bricks{};  ///< For `BrickSet::kInside` and `kOutside`.
    mutable PageCache cache;
};

}  // namespace kiln
