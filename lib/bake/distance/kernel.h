#pragma once

#include <cstdint>

#include "bake/distance/engine.h"

namespace kiln {

/// Works in the calling thread, with the processor's vector instructions.
class SimdEngine : public DistanceEngine {
public:
    /// With more candidates than this, it pays to cull their boxes for each part of the job first.
    Appetite appetite() const override { return {30000, 1 << 20}; }
    void dense(const DistanceJob& job, float* out) const override;
    void bricks(const DistanceJob& job, const Index3& first_brick, BrickSet& out) const override;
};

/// The way from the nearest point of `triangle` to `point`.
Vec3f way_from(const FramedTriangle& triangle, const Vec3f& point);

/// Turns `count` squared distances in voxels into world distances of at most `limit`, negative where the bit of
/// `inside` is set (first sample lowest; may be null). Returns whether any lies under the limit.
bool finish_distances(const float* squared, std::size_t count, const std::uint8_t* inside, float voxel_size,
                      float limit, float* out);

}  // namespace kiln
