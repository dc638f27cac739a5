#pragma once

#include <utility>
#include <vector>

#include "mesh/corners.h"

namespace kiln {

/// A flat convex piece of a face.
using Polygon = std::vector<Vec3>;

inline Polygon polygon_of(const Corners& t) { return {t[0], t[1], t[2]}; }

struct Plane {
    Vec3 point;
    Vec3 normal;

    double height_of(const Vec3& at) const { return glm::dot(at - point, normal); }
    Plane reversed() const { return {point, -normal}; }
};

/// The least and the greatest height of a triangle's corners.
[[gnu::always_inline]] inline std::pair<double, double> heights_of(const Corners& t, const Plane& plane) {
    const Vec3 heights(plane.height_of(t[0]), plane.height_of(t[1]), plane.height_of(t[2]));
    return {min_component(heights), max_component(heights)};
}

/// The part of `polygon` on or behind `plane`; empty where that is less than a triangle.
Polygon clip(const Polygon& polygon, const Plane& plane);

Box box_of(const Polygon& polygon);
double area_of(const Polygon& polygon);
/// The mean of the corners.
Vec3 middle_of(const Polygon& polygon);

/// The plane through a side of a polygon with the given normal, facing away from it.
inline Plane side_plane(const Vec3& from, const Vec3& to, const Vec3& normal) {
    const Vec3 outwards = glm::cross(to - from, normal);
    const double length = glm::length(outwards);
    return {from, length > 0 ? outwards / length : Vec3(0)};
}

}  // namespace kiln
