#pragma once

#include <algorithm>
#include <cmath>

#include "field/cursor.h"

namespace kiln {

/// The corner of a cell that its value `index` belongs to.
inline Cell corner_of(int index) { return {index & 1, index >> 1 & 1, index >> 2}; }

/// The value at `at`, from 0 to 1 along each axis of a cell.
inline float trilinear(const Cube<2>& v, const Vec3f& at) {
    const auto mix = [](float a, float b, float t) { return a + t * (b - a); };
    return mix(mix(mix(v[0], v[1], at.x), mix(v[2], v[3], at.x), at.y),
               mix(mix(v[4], v[5], at.x), mix(v[6], v[7], at.x), at.y), at.z);
}

/// The mean squared distance from `at` to the corners of its cell, under trilinear weights.
inline float corner_spread(const Vec3f& at) { return glm::dot(at, 1.0F - at); }

/// Catmull-Rom interpolation in the middle cell of a cube. It would ring at a sheet, so there it turns trilinear.
class TricubicCell {
public:
    TricubicCell(const Cube<4>& values, float voxel);
    float operator()(const Vec3f& at) const;
    bool is_trilinear() const { return bend_ == 0; }

private:
    Cube<4> values_;
    float bend_ = 1;  ///< 1 is Catmull-Rom and 0 is trilinear.
};

}  // namespace kiln
