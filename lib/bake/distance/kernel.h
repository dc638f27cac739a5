#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "bake/distance/framed_triangle.h"
#include "core/bricks.h"

namespace kiln {

/// Whether the sample at a position within the job is inside.
using InsideTest = std::function<bool(const glm::ivec3&)>;

/// A box of samples and the triangles that may be nearest to them. Positions are in voxels from the triangles' base.
struct DistanceJob {
    const FramedTriangle* triangles = nullptr;
    std::span<const std::uint32_t> candidates;  ///< Followed by room for 16 more, which is read and ignored.
    /// Triangles from this one on come last among the candidates, and count only for samples that are not `inside`.
    std::uint32_t first_veiled = 0;
    const InsideTest* inside = nullptr;
    float extent = 0;  ///< The size of the largest candidate.
    float limit = 0;   ///< Distances beyond this need only stay beyond it; 0 for no limit.
    Vec3f first{0};    ///< The position of sample (0, 0, 0).
    float stride = 1;  ///< Voxels between samples.
    glm::ivec3 size{0};
};

/// Writes the squared distance of sample (x, y, z) to `out[x + y * row + z * slice]`.
/// Under a limit, samples with no triangle in reach are left as they are.
void squared_distances(const DistanceJob& job, float* out, std::int64_t row, std::int64_t slice);

/// The same for whole bricks, the first of which is `first_brick` in `out.box`. Appends those that a triangle may
/// reach to `out.bricks`, in no particular order, and sets their slots.
void squared_distances(const DistanceJob& job, const Index3& first_brick, BrickSet& out);

/// The way from the nearest point of `triangle` to `point`.
Vec3f way_from(const FramedTriangle& triangle, const Vec3f& point);

/// Turns `count` squared distances in voxels into world distances of at most `limit`, negative where the bit of
/// `inside` is set (first sample lowest; may be null). Returns whether any lies under the limit.
bool finish_distances(const float* squared, std::size_t count, const std::uint8_t* inside, float voxel_size,
                      float limit, float* out);

}  // namespace kiln
