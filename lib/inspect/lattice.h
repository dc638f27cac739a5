#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "core/parallel.h"
#include "core/progress.h"
#include "core/sample_source.h"

#include "formats/volume_reader.h"

namespace kiln {

/// The samples of a box, x fastest.
struct Block {
    IndexBox box;
    std::vector<float> values;  ///< Only one where all are the same, as far from a banded bake's surface.

    bool is_constant() const { return values.size() == 1; }
    float at(const Index3& sample) const { return values[is_constant() ? 0 : box.offset(sample)]; }
};

/// Any field as samples on a grid, to be gone through block by block.
class Lattice {
public:
    explicit Lattice(std::unique_ptr<VolumeReader> volume);
    /// Only knows positions.
    explicit Lattice(const VolumeInfo& info) : info_(info) {}

    const VolumeInfo& info() const { return info_; }
    double voxel_size() const { return info_.grid.voxel_size; }
    const IndexBox& samples() const { return info_.grid.samples; }
    Vec3 position(const Index3& sample) const { return info_.grid.position(sample) + info_.offset; }
    Box bounds(const IndexBox& box) const { return {position(box.begin), position(box.end - std::int64_t{1})}; }
    /// The magnitude at which values stop.
    float limit() const { return info_.band_limit > 0 ? info_.band_limit : std::numeric_limits<float>::infinity(); }

    /// The share of itself by which a value may be off, besides `VolumeInfo::value_error`. Half floats keep 11 bits.
    double relative_error() const { return 1e-6 + (info_.value_error > 0 ? 1.0 / 2048 : 0); }

    /// The lattice positions within a finite `box`.
    IndexBox samples_in(const Box& box) const;
    /// Only the samples within `box`.
    Lattice clipped(const IndexBox& box) const;

    /// This field, interpolated at the positions of `coarser`.
    Lattice resampled(const Lattice& coarser) const;

    Block read(const IndexBox& box) const;

    /// Blocks lie on the world lattice. They hold whole chunks, unless those are very large.
    int block_side() const {
        const int chunk = info_.grid.chunk_size;
        return std::min(chunk * std::max(1, 64 / chunk), 256);
    }

    /// What `visit(box, out)` appends to `out` for each block's samples, in order. Runs on all cores.
    template <class Item, class Visit>
    std::vector<Item> collect(const Progress& progress, Visit&& visit) const {
        const IndexBox& range = samples();
        const IndexBox blocks = range.empty() ? IndexBox() : range.blocks(block_side());
        std::atomic<std::int64_t> done = 0;
        return parallel_collect<Item>(
            blocks.count(), 1 + blocks.count() / 4096, [&](std::size_t i, std::vector<Item>& out) {
                const Index3 block = blocks.at(i);
                visit(IndexBox{block, block + std::int64_t{1}}.scaled(block_side()).clipped(range), out);
                if (progress) progress(static_cast<double>(++done) / blocks.count());
            });
    }

private:
    Block interpolate(const IndexBox& box) const;

    VolumeInfo info_;
    // One of these gives the samples.
    std::shared_ptr<const VolumeReader> banded_;
    std::shared_ptr<const SampleSource> dense_;
    std::shared_ptr<const Lattice> finer_;
};

}  // namespace kiln
