#pragma once

#include <cstdint>
#include <string>

#include "core/sample_source.h"
#include "formats/manifest.h"
#include "formats/quantizer.h"

namespace kiln {

// The limits of a stored volume.
inline constexpr std::int64_t kMaxDimension = 1 << 20;
inline constexpr std::int64_t kMaxLatticeIndex = std::int64_t{1} << 40;
inline constexpr std::int64_t kMaxChunks = 1 << 24;
inline constexpr double kMinVoxelSize = 1e-15;
inline constexpr double kMaxVoxelSize = 1e15;

/// One chunk of a bake. Its layer says what it holds: samples, bricks or coarse nodes.
struct ChunkKey {
    Layer layer = Layer::kDense;
    Index3 at{0};
};

/// The samples of `grid`; for the coarse layer, the nodes that enclose them.
IndexBox lattice_of(const Grid& grid, Layer layer);

/// The chunks that `grid` has in a layer.
IndexBox chunks_of(const Grid& grid, Layer layer);

/// The samples, bricks or coarse nodes that a chunk of `grid` holds.
IndexBox box_of(const Grid& grid, const ChunkKey& key);

/// How a bake is cut into chunks, and how each is stored. Lengths and axes are the stored ones: the engine's.
class Layout {
public:
    explicit Layout(const Manifest& manifest);

    const Grid& grid() const { return grid_; }
    const Encoding& encoding() const { return encoding_; }
    EngineAxes axes() const { return EngineAxes(encoding_.engine); }

    /// `kBand` where the format can hold bricks. Textures hold every sample, even of a banded bake.
    Layer fine_layer() const { return fine_layer_; }

    /// Chunks are numbered in storage order, the coarse ones first.
    std::int64_t size() const { return coarse_.count() + fine_.count(); }
    std::int64_t coarse_count() const { return coarse_.count(); }
    ChunkKey key(std::int64_t number) const;
    bool contains(const ChunkKey& key) const;
    std::int64_t number(const ChunkKey& key) const;
    IndexBox box(const ChunkKey& key) const { return box_of(grid_, key); }
    /// The fine samples that a chunk covers; empty for a coarse one.
    IndexBox samples(const ChunkKey& key) const;
    std::string file_name(const ChunkKey& key) const;

    /// How many of the chunks of a single volume have a checksum of their own.
    std::int64_t block_count() const { return fine_layer_ == Layer::kBand ? coarse_count() : size(); }

    /// For the file that covers `samples`.
    Quantizer quantizer(const IndexBox& samples) const;
    Quantizer quantizer(const ChunkKey& key) const;
    /// The encoding of a layer's files: the coarse field is always raw f32.
    Encoding encoding(Layer layer) const;
    /// No stored magnitude is larger.
    double largest_distance() const { return largest_distance_; }
    /// The most that quantization moves a value near the surface, in world units.
    double value_error() const;

    /// Equal for layouts that number and store chunks alike. Part of the format.
    std::uint64_t hash() const;
    /// A hash of all that decides a chunk's bytes, given its samples.
    std::uint64_t hash(const ChunkKey& key, std::uint64_t seed) const;

private:
    Grid grid_;
    Encoding encoding_;
    Layer fine_layer_;
    IndexBox fine_;
    IndexBox coarse_;
    double largest_distance_;
    double source_error_;
};

/// Mixes this release into a hash, because another release may give other samples for the same input.
std::uint64_t with_release(std::uint64_t hash);

/// One of `Manifest::block_checksums`.
std::uint32_t block_checksum(const Layout& layout, Bytes texels);

/// Whether `name` has the form of a `Layout::file_name`.
bool is_chunk_name(const std::string& name);

}  // namespace kiln
