#include "formats/layout.h"

#include <fnmatch.h>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/hash.h"
#include "formats/bytes.h"

namespace kiln {
namespace {

constexpr std::int64_t kOne = 1;

/// Dense fields are queried closely up to about this many voxels from a surface.
constexpr int kNearVoxels = 4;

Layer fine_layer_of(const Manifest& manifest) {
    const Encoding& encoding = manifest.encoding;
    const bool raw_chunks = encoding.format == Format::kRaw && !encoding.single && !encoding.gradient;
    return manifest.grid.band > 0 && (raw_chunks || is_level_set(encoding.format)) ? Layer::kBand : Layer::kDense;
}

double diagonal_around(const Manifest& manifest) {
    Box all = manifest.grid.bounds();
    all.add(manifest.geometry);
    return glm::length(all.size());
}

void put_encoding(std::string& out, const Encoding& encoding) {
    out += spelled(encoding.format) + spelled(encoding.precision) + spelled(encoding.value_scale) +
           spelled(encoding.compression) + spelled(encoding.engine);
    put(out, encoding.single, encoding.gradient);
}

}  // namespace

IndexBox lattice_of(const Grid& grid, Layer layer) {
    if (layer != Layer::kCoarse) return grid.samples;
    const IndexBox cells = IndexBox{grid.samples.begin, grid.samples.end - kOne}.blocks(kCoarseStride);
    return {cells.begin, cells.end + kOne};
}

IndexBox chunks_of(const Grid& grid, Layer layer) {
    const IndexBox lattice = lattice_of(grid, layer);
    return IndexBox{lattice.begin, layer == Layer::kBand ? lattice.end : lattice.end - kOne}.blocks(grid.chunk_size);
}

IndexBox box_of(const Grid& grid, const ChunkKey& key) {
    IndexBox box = IndexBox{key.at, key.at + kOne}.scaled(grid.chunk_size);
    if (key.layer == Layer::kBand) return box.clipped(grid.samples).blocks(kBrickSide);
    box.end += kOne;
    return box.clipped(lattice_of(grid, key.layer));
}

Layout::Layout(const Manifest& manifest)
    : grid_(EngineAxes(manifest.encoding.engine).to_engine(manifest.grid)),
      encoding_(manifest.encoding),
      fine_layer_(fine_layer_of(manifest)),
      fine_(chunks_of(grid_, fine_layer_)),
      coarse_(manifest.has_coarse ? chunks_of(grid_, Layer::kCoarse) : IndexBox{}),
      largest_distance_(grid_.band > 0 ? grid_.band_limit() : diagonal_around(manifest) * axes().units),
      source_error_(manifest.source_error) {}

ChunkKey Layout::key(std::int64_t number) const {
    if (number < coarse_count()) return {Layer::kCoarse, coarse_.at(number)};
    return {fine_layer_, fine_.at(number - coarse_count())};
}

bool Layout::contains(const ChunkKey& key) const {
    return key.layer == Layer::kCoarse ? coarse_.contains(key.at) : key.layer == fine_layer_ && fine_.contains(key.at);
}

std::int64_t Layout::number(const ChunkKey& key) const {
    return key.layer == Layer::kCoarse ? coarse_.offset(key.at) : coarse_count() + fine_.offset(key.at);
}

IndexBox Layout::samples(const ChunkKey& key) const {
    if (key.layer == Layer::kCoarse) return {};
    return key.layer == Layer::kBand ? box(key).scaled(kBrickSide).clipped(grid_.samples) : box(key);
}

std::string Layout::file_name(const ChunkKey& key) const {
    return fmt::format("{}_{}_{}_{}.{}{}", key.layer == Layer::kCoarse ? "coarse" : "chunk", key.at.x, key.at.y,
                       key.at.z, spelled(encoding(key.layer).format),
                       encoding_.compression == Compression::kZstd ? ".zst" : "");
}

Quantizer Layout::quantizer(const IndexBox& samples) const {
    const Vec3 size = Vec3(samples.size()) * grid_.voxel_size;
    const double scale = is_quantized(encoding_.precision)                ? largest_distance_
                         : encoding_.value_scale == ValueScale::kLongest  ? max_component(size)
                         : encoding_.value_scale == ValueScale::kDiagonal ? glm::length(size)
                                                                          : 1;
    return Quantizer(encoding_.precision, scale, grid_.band_limit());
}

Quantizer Layout::quantizer(const ChunkKey& key) const {
    if (key.layer == Layer::kCoarse) return Quantizer();
    return quantizer(encoding_.single ? grid_.samples : samples(key));
}

Encoding Layout::encoding(Layer layer) const {
    if (layer != Layer::kCoarse) return encoding_;
    return {.compression = encoding_.compression, .engine = encoding_.engine, .single = encoding_.single};
}

double Layout::value_error() const {
    const double near = (grid_.band > 0 ? grid_.band : kNearVoxels) * grid_.voxel_size;
    return source_error_ + quantizer(grid_.samples).error(near) / axes().units;
}

std::uint64_t Layout::hash() const {
    std::string facts;
    put_encoding(facts, encoding_);
    put(facts, grid_.voxel_size, grid_.samples, grid_.chunk_size, grid_.band, coarse_count(),
        quantizer(grid_.samples).multiplier());
    return hash_bytes(bytes_of(facts));
}

std::uint64_t Layout::hash(const ChunkKey& key, std::uint64_t seed) const {
    std::string facts;
    put_encoding(facts, encoding(key.layer));
    put(facts, key.layer, key.at, box(key), samples(key), grid_.voxel_size, grid_.band, quantizer(key).multiplier());
    return hash_bytes(bytes_of(facts), with_release(seed));
}

std::uint64_t with_release(std::uint64_t hash) { return hash_bytes(bytes_of(SDFKILN_VERSION), hash); }

std::uint32_t block_checksum(const Layout& layout, Bytes texels) {
    return static_cast<std::uint32_t>(hash_value(sum_of(texels).checksum, layout.hash()));
}

bool is_chunk_name(const std::string& name) {
    static const std::string pattern =
        fmt::format("@(chunk|coarse)_+([-0-9])_+([-0-9])_+([-0-9]).@({}|raw.zst)", fmt::join(names_of<Format>(), "|"));
    return ::fnmatch(pattern.c_str(), name.c_str(), FNM_EXTMATCH) == 0;
}

}  // namespace kiln
