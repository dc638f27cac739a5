#include "inspect/lattice.h"

#include <algorithm>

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

Block Lattice::read(const IndexBox& box) const {
    if (banded_) return read_band(*banded_, box);
    Block block{box, std::vector<float>(box.count())};
    if (dense_) {
        dense_->dense(box, block.values);
        return block;
    }
    std::vector<Vec3> points;
    std::vector<Sample> answers(box.size().x * box.size().y);
    auto value = block.values.begin();
    for (std::int64_t z = box.begin.z; z < box.end.z; ++z) {
        points.clear();
        for_each_index({{box.begin.x, box.begin.y, z}, {box.end.x, box.end.y, z + 1}},
                       [&](const Index3& at) { points.push_back(position(at)); });
        field_->sample(points, answers);
        for (const Sample& answer : answers) *value++ = answer.distance;
    }
    return block;
}

}  // namespace kiln
