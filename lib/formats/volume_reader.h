#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "core/bricks.h"
#include "core/files.h"
#include "core/grid.h"

namespace kiln {

/// A loaded and checked part of a volume: distances in world units, whatever the file's precision and scale.
struct Chunk {
    /// Dense and coarse: the samples held, overlapping the next chunk by one. Banded: the bricks held.
    IndexBox box;
    /// Banded only: as `BrickSet::slots`.
    std::span<const std::uint32_t> slots;
    /// Dense and coarse: one value for each sample of `box`. Banded: `kBrickSamples` values for each stored brick.
    std::span<const float> values;
    /// Keeps the spans alive.
    std::shared_ptr<const void> storage;
};

/// What every stored volume says about itself.
struct VolumeInfo {
    Grid grid;
    Vec3 offset{0};           ///< Added to lattice positions; not zero only in other programs' level sets.
    float band_limit = 0;     ///< The magnitude stored beyond the band; 0 where dense.
    bool has_coarse = false;  ///< False where dense, and in other programs' level sets.
    bool is_signed = true;
    Box geometry;            ///< The box of what was baked; empty where unknown.
    double value_error = 0;  ///< The most that quantization moves a value near the surface.
};

/// Any stored volume, seen as chunks of `grid.chunk_size` voxels on the world lattice. Safe from many threads.
class VolumeReader {
public:
    virtual ~VolumeReader() = default;
    virtual const VolumeInfo& info() const = 0;

    /// Dense: samples `chunk * size` to `(chunk + 1) * size` inclusive, clipped to the grid, for each chunk that holds
    /// a cell. Banded: the chunk's bricks that touch the grid. Throws InputError, naming a missing or damaged file.
    virtual Chunk load(const Index3& chunk) const = 0;

    /// As a dense chunk, on the lattice of coarse nodes (`kCoarseStride` samples apart, enclosing the grid).
    /// The values are unsigned.
    virtual Chunk load_coarse(const Index3& chunk) const = 0;
};

/// Opens a bake's folder or manifest, or a single volume; a folder in a time that does not grow with its chunks.
/// It is seen in the world's axes and units, whatever engine it was written for.
std::unique_ptr<VolumeReader> open_volume(const Path& path);

}  // namespace kiln
