#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "bake/distance/framed_triangle.h"
#include "core/bricks.h"

namespace kiln {

/// A box of samples and the triangles that may be nearest to them. Positions are in voxels from the triangles' base.
struct DistanceJob {
    const FramedTriangle* triangles = nullptr;
    std::span<const std::uint32_t> candidates;  ///< Followed by room for 16 more, which is read and ignored.
    /// Triangles from this one on come last among the candidates, and count only for samples outside.
    std::uint32_t first_veiled = 0;
    float extent = 0;  ///< The size of the largest candidate.
    float limit = 0;   ///< Distances beyond this need only stay beyond it; 0 for no limit.
    Vec3f first{0};    ///< The position of sample (0, 0, 0).
    float stride = 1;  ///< Voxels between samples.
    glm::ivec3 size{0};

    /// The job is part of a larger array of samples, in which its own (x, y, z) is `start + x + y * row + z * slice`.
    std::int64_t start = 0, row = 0, slice = 0;
    /// A bit for each sample of that array, set where it is inside. Needed only where a candidate is veiled.
    const std::uint64_t* inside = nullptr;

    std::int64_t index_of(const glm::ivec3& at) const { return start + at.x + at.y * row + at.z * slice; }

    /// How many of some candidates, at least one, are not veiled.
    std::size_t count_unveiled(std::span<const std::uint32_t> list) const {
        const auto unveiled = [&](std::uint32_t candidate) { return candidate < first_veiled; };
        return unveiled(list.back()) ? list.size() : std::ranges::partition_point(list, unveiled) - list.begin();
    }
};

/// Finds the least squared distance at each sample of a job. All engines give the same bits. Safe from many threads.
class DistanceEngine {
public:
    /// Larger jobs are best split.
    struct Appetite {
        std::size_t candidates;
        std::int64_t side;
    };

    virtual ~DistanceEngine() = default;
    virtual Appetite appetite() const = 0;

    /// Writes to `out[job.index_of(sample)]`. Under a limit, samples with no triangle in reach may be left alone.
    virtual void dense(const DistanceJob& job, float* out) const = 0;

    /// For a job of whole bricks, the first of which is `first_brick` in `out.box`. Appends those that a triangle may
    /// reach to `out.bricks`, in no particular order, and sets their slots.
    virtual void bricks(const DistanceJob& job, const Index3& first_brick, BrickSet& out) const = 0;
};

}  // namespace kiln
