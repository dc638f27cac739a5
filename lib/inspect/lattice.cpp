#include "inspect/lattice.h"

#include <algorithm>
#include <bit>

#include "formats/sample_boxes.h"
#include "formats/volume_source.h"

namespace kiln {
namespace {

Block read_band(const VolumeReader& volume, const IndexBox& box) {
    const float limit = volume.info().band_limit;
    std::vector<Chunk> chunks;
    for_each_index(box.blocks(volume.info().grid.chunk_size),
                   [&](const Index3& at) { chunks.push_back(volume.load(at)); });
    for (const std::uint32_t side : {BrickSet::kOutside, BrickSet::kInside}) {
        const auto is_uniform = [&](const Chunk& chunk) {
            return std::ranges::count(chunk.slots, side) == std::ssize(chunk.slots);
        };
        if (std::ranges::all_of(chunks, is_uniform)) return {box, {side == BrickSet::kInside ? -limit : limit}};
    }
    Block block{box, std::vector<float>(box.count())};
    for (const Chunk& chunk : chunks)
        expand_bricks(chunk.box, chunk.slots, chunk.values, limit, box, block.values.data());
    return block;
}

}  // namespace

Lattice::Lattice(std::unique_ptr<VolumeReader> volume) : info_(volume->info()) {
    if (info_.grid.band > 0)
        banded_ = std::move(volume);
    else
        dense_ = std::make_shared<VolumeSource>(std::move(volume), info_.grid);
}

IndexBox Lattice::samples_in(const Box& box) const {
    // A bound that is meant to lie on the lattice may miss it by rounding.
    const auto index = [&](const Vec3& point) {
        return glm::clamp((point - info_.offset) / voxel_size(), -1e15, 1e15);
    };
    return {Index3(glm::ceil(index(box.min) - 1e-6)), Index3(glm::floor(index(box.max) + 1e-6) + 1.0)};
}

Lattice Lattice::clipped(const IndexBox& box) const {
    Lattice part = *this;
    part.info_.grid.samples = samples().clipped(box);
    return part;
}

Lattice Lattice::resampled(const Lattice& coarser) const {
    Lattice result(coarser.info_);
    result.info_.grid.samples = coarser.samples_in(bounds(samples()));
    result.info_.band_limit = info_.band_limit;
    result.finer_ = std::make_shared<Lattice>(*this);
    return result;
}

Block Lattice::read(const IndexBox& box) const {
    if (banded_) return read_band(*banded_, box);
    if (finer_) return interpolate(box);
    Block block{box, std::vector<float>(box.count())};
    dense_->dense(box, block.values);
    return block;
}

Block Lattice::interpolate(const IndexBox& box) const {
    const double ratio = voxel_size() / finer_->voxel_size();
    Block block{box, {}};
    // In parts, so that the finer samples of each stay few.
    const auto side = std::max<std::int64_t>(1, std::bit_floor(static_cast<std::uint64_t>(128 / ratio)));
    for_each_index(box.blocks(side), [&](const Index3& index) {
        const IndexBox part = IndexBox{index, index + std::int64_t{1}}.scaled(side).clipped(box);
        const Block fine =
            finer_->read(finer_->samples_in(bounds(part).grown(finer_->voxel_size())).clipped(finer_->samples()));
        if (fine.is_constant() && part == box) {
            block.values = fine.values;
            return;
        }
        block.values.resize(box.count());
        const Vec3 first = (position(part.begin) - finer_->position(fine.box.begin)) / finer_->voxel_size();
        const Index3 size = fine.box.size(),
                     stride = fine.is_constant() ? Index3(0) : Index3(1, size.x, size.x * size.y);
        for_each_index(part, [&](const Index3& at) {
            const Vec3 place = first + ratio * Vec3(at - part.begin);
            const float* corner = fine.values.data();
            Index3 step(0);
            Vec3f share(0);
            for (int axis = 0; axis < 3; ++axis) {
                const auto cell = static_cast<std::int64_t>(place[axis]);
                corner += cell * stride[axis];
                share[axis] = place[axis] - cell;
                step[axis] = cell + 1 < size[axis] ? stride[axis] : 0;
            }
            const auto blend = [](float a, float b, float t) { return a + t * (b - a); };
            const auto along_x = [&](const float* row) { return blend(row[0], row[step.x], share.x); };
            const auto along_y = [&](const float* face) {
                return blend(along_x(face), along_x(face + step.y), share.y);
            };
            block.values[box.offset(at)] = blend(along_y(corner), along_y(corner + step.z), share.z);
        });
    });
    return block;
}

}  // namespace kiln
