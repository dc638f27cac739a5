#pragma once

#include <array>

namespace kiln {

/// The 3 x 3 x 3 samples around each of several points, a point to a lane.
struct alignas(64) Stencils {
    static constexpr int kLanes = 16;
    using Lanes = std::array<float, kLanes>;

    std::array<Lanes, 27> values;
    std::array<Lanes, 3> offset;  ///< From the middle sample to the point, in voxels.
    std::array<Lanes, 3> normal;  ///< Output: of unit length, or zero where the samples give no direction.
};

struct StencilScale {
    float per_voxel;
    float clamp;  ///< Magnitudes from here up are no distances.
    float error;  ///< Of a stored value.
};

/// Fills in the normals of the first `count` lanes: the gradient of a quadratic B-spline, which is continuous.
void stencil_normals(Stencils& stencils, int count, const StencilScale& scale);

}  // namespace kiln
