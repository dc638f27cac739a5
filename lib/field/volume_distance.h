#pragma once

#include "field/cursor.h"

namespace kiln {

/// Where a point falls in a volume.
struct Place {
    Cell cell;
    Vec3f within;  ///< From 0 to 1.
    bool outside;  ///< Then this is the nearest place in the bounds.
};

inline Place locate(const Volume& volume, const Vec3& point) {
    // Absorbs the rounding of a point that was computed, or printed, on the bounds.
    constexpr double kMarginVoxels = 1e-3;
    const Vec3 exact = volume.to_lattice(point);
    Place place{};
    double excess = 0;
#pragma GCC unroll 3
    for (int axis = 0; axis < 3; ++axis) {
        // In this order a NaN becomes a place in the bounds.
        const double at = std::min(volume.lattice_box.max[axis], std::max(volume.lattice_box.min[axis], exact[axis]));
        place.cell[axis] = static_cast<int>(at);
        place.within[axis] = static_cast<float>(at - place.cell[axis]);
        excess += std::abs(at - exact[axis]);
    }
    place.outside = excess > kMarginVoxels;
    return place;
}

inline float largest_magnitude(const Cube<2>& corners) {
    float largest = 0;
#pragma GCC unroll 8
    for (const float corner : corners) largest = std::max(largest, std::abs(corner));
    return largest;
}

inline Sample exact_sample(float distance) { return {distance, distance, distance, false}; }

/// The answer at a place in the bounds.
Sample sample_within(Cursor& cursor, const Place& place);

/// The answer anywhere.
Sample sample_volume(Cursor& cursor, const Vec3& point);

/// A lower bound on the distance to the part of the geometry that was baked.
double baked_clearance(Cursor& cursor, const Vec3& point);

/// A lower bound on the distance from anywhere in a cube to the surface, given the magnitudes at its corners.
float cube_clearance(const Cube<2>& corners, float side);

}  // namespace kiln
