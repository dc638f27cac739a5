#pragma once

#include <array>
#include <span>

#include "field/volume.h"

namespace kiln {

/// The 3 x 3 x 3 samples around each of several points, a point to a lane.
struct alignas(64) Stencils {
    static constexpr int kLanes = 16;
    using Lanes = std::array<float, kLanes>;

    /// Set by `place_stencils`.
    std::array<std::array<int, kLanes>, 3> first;  ///< The first sample.
    std::array<Lanes, 3> offset;                   ///< From the middle sample to the point, in voxels.
    std::array<Lanes, 3> within;                   ///< As `Place::within`.
    std::array<int, kLanes> at_edge;  ///< Not zero where the stencil had to move inwards, or the point is outside.

    std::array<Lanes, 27> values;

    /// Set by `read_stencils`.
    std::array<Lanes, 3> normal;  ///< Of unit length, or zero where the samples give no direction.
    Lanes distance;               ///< Trilinear, away from the edge; NaN where a corner is at the band's limit.
};

/// For up to `kLanes` points.
void place_stencils(const Volume& volume, std::span<const Vec3> points, Stencils& stencils);

/// Of the first `count` lanes. The normal is the gradient of a quadratic B-spline, which is continuous.
void read_stencils(const Volume& volume, Stencils& stencils, int count);

}  // namespace kiln
