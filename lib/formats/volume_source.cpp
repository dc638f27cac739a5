#include "formats/volume_source.h"

#include <cmath>
#include <utility>

#include "formats/sample_boxes.h"

namespace kiln {
namespace {

constexpr std::int64_t kOne = 1;

/// The fewest chunks that hold all of `box`; neighbours that overlap share their border.
IndexBox chunks_holding(const Grid& grid, Layer layer, const IndexBox& box) {
    const IndexBox all = chunks_of(grid, layer);
    if (layer == Layer::kBand) return box.blocks(grid.chunk_size).clipped(all);
    const IndexBox chunks = IndexBox{box.begin, glm::max(box.end - kOne, box.begin + kOne)}.blocks(grid.chunk_size);
    return {glm::min(chunks.begin, all.end - kOne), glm::min(chunks.end, all.end)};
}

class SourceVolume : public VolumeReader {
public:
    SourceVolume(std::shared_ptr<const SampleSource> source, const VolumeInfo& info)
        : source_(std::move(source)), info_(info) {}

    const VolumeInfo& info() const override { return info_; }

    Chunk load(const Index3& chunk) const override {
        if (info_.grid.band == 0) return load_samples({Layer::kDense, chunk}, &SampleSource::dense);
        BrickSet set;
        source_->band(box_of(info_.grid, {Layer::kBand, chunk}), set);
        return chunk_of(std::move(set));
    }

    Chunk load_coarse(const Index3& chunk) const override {
        return load_samples({Layer::kCoarse, chunk}, &SampleSource::coarse);
    }

private:
    Chunk load_samples(const ChunkKey& key, decltype(&SampleSource::dense) ask) const {
        const IndexBox box = box_of(info_.grid, key);
        std::vector<float> values(box.count());
        ((*source_).*ask)(box, values);
        return chunk_of(box, std::move(values));
    }

    std::shared_ptr<const SampleSource> source_;
    VolumeInfo info_;
};

}  // namespace

VolumeSource::VolumeSource(std::unique_ptr<VolumeReader> volume, const Grid& grid, std::size_t cache_bytes)
    : volume_(std::move(volume)),
      grid_(grid),
      cache_(1 + static_cast<std::size_t>(cache_bytes /
                                          (sizeof(float) * std::pow(volume_->info().grid.chunk_size + 16, 3)))) {}

Chunk VolumeSource::load(const ChunkKey& key) const {
    const bool coarse = key.layer == Layer::kCoarse;
    const auto read = [&](const CacheKey&) {
        return std::make_shared<const Chunk>(coarse ? volume_->load_coarse(key.at) : volume_->load(key.at));
    };
    const auto no_next = [](const CacheKey&) { return std::optional<CacheKey>(); };
    return *cache_.get({coarse ? 1 : 0, key.at.x, key.at.y, key.at.z}, read, no_next);
}

void VolumeSource::gather(Layer layer, const IndexBox& box, std::span<float> out) const {
    const VolumeInfo& info = volume_->info();
    for_each_index(chunks_holding(info.grid, layer, box), [&](const Index3& at) {
        const Chunk chunk = load({layer, at});
        if (layer == Layer::kBand)
            expand_bricks(chunk.box, chunk.slots, chunk.values, info.band_limit, box, out.data());
        else
            copy_shared(chunk.box, chunk.values.data(), box, out.data());
    });
}

void VolumeSource::dense(const IndexBox& samples, std::span<float> out) const {
    const VolumeInfo& info = volume_->info();
    gather(info.grid.band > 0 ? Layer::kBand : Layer::kDense, samples, out);
    change_band(out, info.band_limit, grid_.band_limit());
}

void VolumeSource::band(const IndexBox& bricks, BrickSet& out) const {
    start_bricks(out, bricks);
    volume_->info().grid.band > 0 ? copy_bricks(bricks, out) : cut_bricks(bricks, out);
    trim_bricks(out, grid_.samples, grid_.band_limit());
}

void VolumeSource::copy_bricks(const IndexBox& bricks, BrickSet& out) const {
    const VolumeInfo& info = volume_->info();
    const IndexBox held = chunks_holding(info.grid, Layer::kBand, bricks.scaled(kBrickSide));
    std::vector<Chunk> chunks;
    for_each_index(held, [&](const Index3& at) { chunks.push_back(load({Layer::kBand, at})); });
    for_each_index(bricks, [&](const Index3& at) {
        const Chunk& chunk = chunks[held.offset(floor_div(at, info.grid.chunk_size / kBrickSide))];
        const std::uint32_t slot = chunk.slots[chunk.box.offset(at)];
        if (slot >= BrickSet::kInside) return out.slots.push_back(slot);
        Brick brick;
        std::ranges::copy(chunk.values.subspan(std::size_t{slot} * kBrickSamples, kBrickSamples), brick.begin());
        change_band(brick, info.band_limit, grid_.band_limit());
        add_brick(out, brick, grid_.band_limit());
    });
}

void VolumeSource::cut_bricks(const IndexBox& bricks, BrickSet& out) const {
    const IndexBox box = bricks.scaled(kBrickSide).clipped(grid_.samples);
    std::vector<float> values(box.count());
    dense(box, values);
    for_each_index(bricks, [&](const Index3& at) {
        Brick brick;
        brick.fill(grid_.band_limit());
        copy_shared(box, values.data(), samples_of_brick(at), brick.data());
        add_brick(out, brick, grid_.band_limit());
    });
}

void VolumeSource::coarse(const IndexBox& nodes, std::span<float> out) const {
    const VolumeInfo& info = volume_->info();
    if (info.has_coarse) return gather(Layer::kCoarse, nodes, out);
    // A node beyond a dense volume takes the nearest sample. That sample is nearer than the node to every point of the
    // grid, so bounds that allow for the way to the node stay safe.
    const IndexBox& samples = info.grid.samples;
    const IndexBox all = chunks_of(info.grid, Layer::kDense);
    for_each_index(nodes.scaled(kCoarseStride).blocks(info.grid.chunk_size), [&](const Index3& block) {
        const Chunk chunk = load({Layer::kDense, glm::clamp(block, all.begin, all.end - kOne)});
        const IndexBox own = IndexBox{block, block + kOne}.scaled(info.grid.chunk_size / kCoarseStride);
        for_each_index(own.clipped(nodes), [&](const Index3& node) {
            const Index3 sample = glm::clamp(node * std::int64_t{kCoarseStride}, samples.begin, samples.end - kOne);
            out[nodes.offset(node)] = std::abs(chunk.values[chunk.box.offset(sample)]);
        });
    });
}

std::unique_ptr<VolumeReader> volume_of(std::shared_ptr<const SampleSource> source, const VolumeInfo& info) {
    return std::make_unique<SourceVolume>(std::move(source), info);
}

Chunk chunk_of(BrickSet&& set) {
    const auto owned = std::make_shared<const BrickSet>(std::move(set));
    return {owned->box, owned->slots, values_of(*owned), owned};
}

Chunk chunk_of(const IndexBox& box, std::vector<float>&& values) {
    const auto owned = std::make_shared<const std::vector<float>>(std::move(values));
    return {box, {}, *owned, owned};
}

}  // namespace kiln
