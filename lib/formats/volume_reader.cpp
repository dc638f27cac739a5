#include "formats/volume_reader.h"

#include <optional>
#include <utility>

#include <fmt/core.h>

#include "core/error.h"
#include "formats/bake_place.h"
#include "formats/chunk_decoder.h"
#include "formats/engine_source.h"
#include "formats/level_set.h"
#include "formats/sample_boxes.h"
#include "formats/texture_frame.h"
#include "formats/volume_source.h"

namespace kiln {
namespace {

/// One of our bakes as it is stored: in the engine's axes, and dense wherever the files are.
class StoredVolume : public VolumeReader {
public:
    explicit StoredVolume(CommittedBake bake) : bake_(std::move(bake)), layout_(bake_.manifest()) {
        info_.grid = layout_.grid();
        info_.band_limit = info_.grid.band_limit();
        info_.has_coarse = bake_.manifest().has_coarse;
        if (layout_.fine_layer() == Layer::kDense) info_.grid.band = 0;
    }

    const VolumeInfo& info() const override { return info_; }
    Chunk load(const Index3& chunk) const override { return load_checked({layout_.fine_layer(), chunk}); }
    Chunk load_coarse(const Index3& chunk) const override { return load_checked({Layer::kCoarse, chunk}); }
    void describe_as(const VolumeInfo& info) { info_ = info; }

protected:
    virtual Chunk load_chunk(const ChunkKey& key) const = 0;

    const CommittedBake& bake() const { return bake_; }
    const Layout& layout() const { return layout_; }
    Path path_of(const std::string& name) const { return bake_.place().folder / name; }

private:
    Chunk load_checked(const ChunkKey& key) const {
        if (!layout_.contains(key)) throw InputError(bake_.place().path(), "has no " + layout_.file_name(key));
        return load_chunk(key);
    }

    CommittedBake bake_;
    Layout layout_;
    VolumeInfo info_;
};

class ChunkFolder : public StoredVolume {
public:
    explicit ChunkFolder(CommittedBake committed) : StoredVolume(std::move(committed)), index_(bake()) {}

private:
    Chunk load_chunk(const ChunkKey& key) const override {
        const ChunkRecord record = index_.record(key);
        require_intact(record.state != ChunkState::kAbsent, path_of(kIndexName));
        if (record.state != ChunkState::kStored) return uniform_chunk(layout(), key, record.state);
        const std::string name = layout().file_name(key);
        const auto file = std::make_shared<const MappedFile>(bake().open(name));
        require_intact(sum_of(file->bytes()) == record.file, path_of(name));
        return decode_chunk(layout(), key, {file->bytes(), file}, path_of(name));
    }

    ChunkIndex index_;
};

class SingleVolume : public StoredVolume {
public:
    explicit SingleVolume(CommittedBake committed) : StoredVolume(std::move(committed)) {
        const Manifest& manifest = bake().manifest();
        const std::string name = name_of(layout().fine_layer());
        MappedFile file = bake().open(name);
        require_intact(file.bytes().size() == manifest.files[0].sum.size, path_of(name));
        if (is_level_set(manifest.encoding.format)) {
            require_intact(sum_of(file.bytes()) == manifest.files[0].sum, path_of(name));
            level_set_ = read_level_set(file.bytes(), manifest.encoding.format, path_of(name));
        } else {
            fine_.emplace(std::move(file));
        }
        if (manifest.has_coarse) coarse_.emplace(bake().open(name_of(Layer::kCoarse)));
    }

private:
    std::string name_of(Layer layer) const {
        return layer == Layer::kCoarse ? bake().place().coarse_name() : bake().place().volume;
    }

    Chunk load_chunk(const ChunkKey& key) const override {
        const IndexBox box = layout().box(key);
        if (key.layer == Layer::kBand) return read_bricks(*level_set_, box, layout().grid().band_limit());
        const Path path = path_of(name_of(key.layer));
        const Encoding encoding = layout().encoding(key.layer);
        const IndexBox whole = lattice_of(layout().grid(), key.layer);
        const Bytes all = texels_in((key.layer == Layer::kCoarse ? coarse_ : fine_)->bytes(), encoding, whole, path);
        const int width = encoding.texel_size() * expansion_of(encoding.format);
        const auto texels = std::make_shared<std::vector<std::byte>>(box.count() * width);
        copy_shared(whole, all.data(), box, texels->data(), width);
        // A chunk's rows are spread over many pages, which would add up to the whole file.
        constexpr std::size_t kSmallFile = 32 << 20;
        if (all.size() > kSmallFile) release_pages(all);
        require_intact(block_checksum(layout(), *texels) == bake().manifest().block_checksums[layout().number(key)],
                       path);
        return decode_texels(layout(), key, {*texels, texels});
    }

    std::optional<MappedFile> fine_;
    std::optional<MappedFile> coarse_;
    std::unique_ptr<LevelSet> level_set_;
};

VolumeInfo info_of(const Manifest& manifest) {
    return {.grid = manifest.grid,
            .band_limit = manifest.grid.band_limit(),
            .has_coarse = manifest.has_coarse,
            .is_signed = manifest.recipe.sign != "unsigned",
            .geometry = manifest.geometry,
            .value_error = Layout(manifest).value_error()};
}

/// A stored volume brought back to the world's axes and units.
struct WorldView {
    VolumeSource stored;
    EngineSource world;

    WorldView(std::unique_ptr<VolumeReader> volume, const Layout& layout, const Grid& grid)
        : stored(std::move(volume), layout.grid()), world(stored, layout.axes(), layout.grid(), grid) {}
};

}  // namespace

std::unique_ptr<VolumeReader> open_volume(const Path& path) {
    const BakePlace place(path);
    if (is_foreign_level_set(place)) return open_foreign_level_set(place.path());
    CommittedBake bake(place);
    if (const auto& shard = bake.manifest().shard)
        throw InputError(path, fmt::format("is only shard {} of {}; join the shards with sdf-bake --merge",
                                           shard->index, shard->count));
    const Layout layout(bake.manifest());
    const VolumeInfo info = info_of(bake.manifest());
    std::unique_ptr<StoredVolume> stored;
    if (place.single())
        stored = std::make_unique<SingleVolume>(std::move(bake));
    else
        stored = std::make_unique<ChunkFolder>(std::move(bake));

    if (!layout.axes().is_world()) {
        const auto view = std::make_shared<const WorldView>(std::move(stored), layout, info.grid);
        return volume_of({view, &view->world}, info);
    }
    if (stored->info().grid.band != info.grid.band)
        return volume_of(std::make_shared<const VolumeSource>(std::move(stored), info.grid), info);
    stored->describe_as(info);
    return stored;
}

}  // namespace kiln
