#pragma once

#include <array>

#include "core/geometry.h"

namespace kiln {

/// A triangle, counter-clockwise seen from the front.
using Corners = std::array<Vec3, 3>;

inline Box box_of(const Corners& t) { return {lesser(t[0], lesser(t[1], t[2])), greater(t[0], greater(t[1], t[2]))}; }
inline Vec3 centroid_of(const Corners& t) { return t[0] + ((t[1] - t[0]) + (t[2] - t[0])) / 3.0; }

/// The normal times the area.
inline Vec3 area_vector_of(const Corners& t) { return 0.5 * glm::cross(t[1] - t[0], t[2] - t[0]); }
inline double area_of(const Corners& t) { return glm::length(area_vector_of(t)); }

/// The unit normal; zero for a triangle without area.
inline Vec3 normal_of(const Corners& t) {
    const Vec3 area = area_vector_of(t);
    const double length = glm::length(area);
    return length > 0 ? area / length : Vec3(0);
}

/// The point of the segment from `a` to `b` that is nearest to `point`.
inline Vec3 closest_on_segment(const Vec3& a, const Vec3& b, const Vec3& point) {
    const double along = glm::dot(point - a, b - a);
    const double squared_length = glm::dot(b - a, b - a);
    return along <= 0 ? a : along >= squared_length ? b : a + (b - a) * (along / squared_length);
}

}  // namespace kiln
