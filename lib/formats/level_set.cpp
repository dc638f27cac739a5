#include "formats/level_set.h"

#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "core/error.h"
#include "formats/layout.h"
#include "formats/sample_boxes.h"
#include "formats/vdb_writer.h"
#include "formats/volume_source.h"

namespace kiln {
namespace {

constexpr const char* kModule = "vdb";

class ForeignLevelSet : public VolumeReader {
public:
    explicit ForeignLevelSet(const Path& path)
        : level_set_(read_level_set(MappedFile(path).bytes(), *format_of(path), path)) {
        const LevelSet& set = *level_set_;
        // Half floats and rounding can leave the background a little under a whole number of voxels.
        const double band = std::floor(set.background / set.voxel_size + 0.01);
        if (set.active.empty()) throw InputError(path, "its level set is empty");
        if (!(set.voxel_size >= kMinVoxelSize && set.voxel_size <= kMaxVoxelSize && band >= 1 && band <= kMaxBand))
            throw InputError(path, fmt::format("a background of {} is no narrow band for voxels of {}; rebuild the "
                                               "level set",
                                               set.background, set.voxel_size));
        info_.grid = {set.voxel_size, grown(set.active, 1), Grid().chunk_size, static_cast<int>(band)};
        const IndexBox& samples = info_.grid.samples;
        if (max_component(samples.size()) > kMaxDimension || max_component(glm::abs(samples.begin)) > kMaxVdbIndex ||
            chunks_of(info_.grid, Layer::kBand).count() > kMaxChunks)
            throw InputError(path, "its level set spans too many voxels; crop or resample it");
        info_.offset = set.offset;
        info_.band_limit = set.background;
    }

    const VolumeInfo& info() const override { return info_; }

    Chunk load(const Index3& chunk) const override {
        return read_bricks(*level_set_, box_of(info_.grid, {Layer::kBand, chunk}), info_.band_limit);
    }

    Chunk load_coarse(const Index3& /*chunk*/) const override { return {}; }

private:
    std::unique_ptr<LevelSet> level_set_;
    VolumeInfo info_;
};

}  // namespace

std::unique_ptr<LevelSet> read_level_set(Bytes file, Format format, const Path& path) {
    std::unique_ptr<LevelSet> level_set;
    module_function<decltype(kiln_read_level_set)>(kModule, "kiln_read_level_set")(file, format == Format::kNvdb, path,
                                                                                   level_set);
    return level_set;
}

std::string make_nanovdb(std::string vdb) {
    module_function<decltype(kiln_make_nanovdb)>(kModule, "kiln_make_nanovdb")(vdb);
    return vdb;
}

Chunk read_bricks(const LevelSet& level_set, const IndexBox& bricks, float limit) {
    BrickSet set;
    start_bricks(set, bricks);
    for_each_index(bricks, [&](const Index3& at) {
        Brick brick;
        if (const std::uint32_t slot = level_set.read_brick(at, brick); slot != 0) return set.slots.push_back(slot);
        for (float& value : brick)
            if (std::abs(value) >= std::min(level_set.background, limit)) value = std::copysign(limit, value);
        add_brick(set, brick, limit);
    });
    return chunk_of(std::move(set));
}

std::unique_ptr<VolumeReader> open_foreign_level_set(const Path& path) {
    return std::make_unique<ForeignLevelSet>(path);
}

}  // namespace kiln
