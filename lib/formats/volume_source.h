#pragma once

#include <array>
#include <memory>

#include "core/sample_source.h"
#include "core/shared_cache.h"
#include "formats/layout.h"
#include "formats/volume_reader.h"

namespace kiln {

/// A stored volume as a source, so that it can be written again in another form.
class VolumeSource : public SampleSource {
public:
    /// `grid` lies within the volume's, with the same voxels and a band no wider. Up to `cache_bytes` of the
    /// chunks last read are kept, for requests that do not follow the volume's own chunks.
    VolumeSource(std::unique_ptr<VolumeReader> volume, const Grid& grid, std::size_t cache_bytes = 0);

    void dense(const IndexBox& samples, std::span<float> out) const override;
    void band(const IndexBox& bricks, BrickSet& out) const override;
    void coarse(const IndexBox& nodes, std::span<float> out) const override;

private:
    using CacheKey = std::array<std::int64_t, 4>;

    void gather(Layer layer, const IndexBox& box, std::span<float> out) const;
    void copy_bricks(const IndexBox& bricks, BrickSet& out) const;
    void cut_bricks(const IndexBox& bricks, BrickSet& out) const;
    Chunk load(const ChunkKey& key) const;

    std::unique_ptr<VolumeReader> volume_;
    Grid grid_;
    mutable SharedCache<CacheKey, Chunk> cache_;
};

/// A source as a volume: chunks are made when they are asked for.
std::unique_ptr<VolumeReader> volume_of(std::shared_ptr<const SampleSource> source, const VolumeInfo& info);

/// Chunks that own their values.
Chunk chunk_of(BrickSet&& set);
Chunk chunk_of(const IndexBox& box, std::vector<float>&& values);

}  // namespace kiln
