#include "field/volume.h"

#include <unistd.h>

#include <fmt/core.h>

#include "core/error.h"

namespace kiln {
namespace {

constexpr std::int64_t kMaxSide = 1 << 23;

std::size_t default_budget() { return ::sysconf(_SC_PHYS_PAGES) / 2 * ::sysconf(_SC_PAGESIZE); }

VolumeInfo checked(const VolumeInfo& info) {
    if (info.grid.samples.empty()) throw InputError("the volume holds no samples");
    if (glm::any(glm::greaterThan(info.grid.samples.size(), Index3(kMaxSide))))
        throw InputError(fmt::format("the volume is over {} samples long; use larger voxels", kMaxSide));
    if (info.band_limit > 0 && info.grid.chunk_size % kBrickSide != 0)
        throw InputError("the chunks of a banded volume must hold whole bricks; bake it again");
    return info;
}

/// Pages of `side` positions over `box`, where position zero is `base`, numbered from `first_id`.
PageGrid cut(const IndexBox& box, const Index3& base, int side, std::uint64_t first_id) {
    const IndexBox pages = box.blocks(side);
    return {pages.begin, Cell(base - pages.begin * std::int64_t{side}), Cell(pages.size()),
            static_cast<std::uint32_t>(side), first_id};
}

/// The cells between `samples`. A volume one sample thick has one layer of them.
IndexBox cells_of(const IndexBox& samples) {
    return {samples.begin, glm::max(samples.end - std::int64_t{1}, samples.begin + std::int64_t{1})};
}

/// The coarse nodes that enclose `samples`.
IndexBox nodes_of(const IndexBox& samples) {
    const IndexBox steps = IndexBox{samples.begin, samples.end - std::int64_t{1}}.blocks(kCoarseStride);
    return {steps.begin, steps.end + std::int64_t{1}};
}

Page page_of(Chunk chunk, const Index3& base, const std::array<Brick, 2>& uniform_bricks) {
    std::vector<const float*> bricks(chunk.slots.size());
    std::ranges::transform(chunk.slots, bricks.begin(), [&](std::size_t slot) {
        return slot >= BrickSet::kInside ? uniform_bricks[slot - BrickSet::kInside].data()
                                         : &chunk.values[slot * kBrickSamples];
    });
    return {.begin = chunk.box.begin - base,
            .size = chunk.box.size(),
            .values = chunk.values.empty() ? nullptr : chunk.values.data(),
            .bricks = std::move(bricks),
            .storage = std::move(chunk.storage),
            .bytes = chunk.values.size_bytes() + chunk.slots.size_bytes() + chunk.slots.size() * sizeof(float*)};
}

}  // namespace

Volume::Volume(std::unique_ptr<VolumeReader> source, const VolumeOptions& options)
    : reader(std::move(source)),
      info(checked(reader->info())),
      tricubic(options.interpolation == Interpolation::kTricubic),
      voxel(info.grid.voxel_size),
      per_voxel(1 / voxel),
      base(info.grid.samples.blocks(info.grid.chunk_size).scaled(info.grid.chunk_size).begin),
      origin(info.grid.position(base) + info.offset),
      first(info.grid.samples.begin - base),
      last(Cell(info.grid.samples.end - base) - 1),
      lattice_box{Vec3(first), Vec3(last)},
      bounds{info.grid.bounds().min + info.offset, info.grid.bounds().max + info.offset},
      geometry(info.geometry.empty() ? bounds : info.geometry),
      cropped(!bounds.grown(voxel / 1000).contains(geometry.min) || !bounds.grown(voxel / 1000).contains(geometry.max)),
      // Half floats round the limit itself by up to one part in 2,000.
      clamp(banded() ? info.band_limit * 0.999F - info.value_error : kInfinity),
      skin(info.is_signed ? 0 : interpolation_error()),
      fine(banded() ? cut(info.grid.samples.blocks(kBrickSide), base / std::int64_t{kBrickSide},
                          info.grid.chunk_size / kBrickSide, 0)
                    : cut(cells_of(info.grid.samples), base, info.grid.chunk_size, 0)),
      coarse(cut(cells_of(nodes_of(info.grid.samples)), floor_div(base, kCoarseStride), info.grid.chunk_size,
                 fine.end_id())),
      brick_maps(cut({Index3(0), Index3(last / kBrickSide + 1)}, Index3(0), BrickMap::kSide, coarse.end_id())),
      cache(brick_maps.end_id(), options.memory > 0 ? options.memory : default_budget()) {
    uniform_bricks[0].fill(-info.band_limit);
    uniform_bricks[1].fill(info.band_limit);
}

Page Volume::load_fine(const Cell& page) const {
    return page_of(reader->load(fine.first_chunk + Index3(page)), banded() ? base / std::int64_t{kBrickSide} : base,
                   uniform_bricks);
}

Page Volume::load_coarse(const Cell& page) const {
    return page_of(reader->load_coarse(coarse.first_chunk + Index3(page)), base / std::int64_t{kCoarseStride},
                   uniform_bricks);
}

Page Volume::make_brick_map(const Cell& page) {
    return {.begin = page * BrickMap::kSide,
            .size = Cell(BrickMap::kSide),
            .storage = std::make_shared<BrickMap>(),
            .bytes = sizeof(BrickMap)};
}

}  // namespace kiln
