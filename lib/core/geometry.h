#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/vec3.hpp>
#include <glm/vector_relational.hpp>

namespace kiln {

using Vec3 = glm::dvec3;
using Vec3f = glm::vec3;

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

// GLM's own min, max and abs call through a function pointer that GCC does not inline.
template <class Vector>
Vector lesser(const Vector& a, const Vector& b) {
    return {std::min(a.x, b.x), std::min(a.y, b.y), std::min(a.z, b.z)};
}
template <class Vector>
Vector greater(const Vector& a, const Vector& b) {
    return {std::max(a.x, b.x), std::max(a.y, b.y), std::max(a.z, b.z)};
}
template <class Vector>
Vector absolute(const Vector& a) {
    return {std::abs(a.x), std::abs(a.y), std::abs(a.z)};
}

inline double max_component(const Vec3& v) { return std::max(v.x, std::max(v.y, v.z)); }
inline double min_component(const Vec3& v) { return std::min(v.x, std::min(v.y, v.z)); }

/// An axis-aligned box that includes its faces. It starts empty.
struct Box {
    Vec3 min{kInfinity};
    Vec3 max{-kInfinity};

    bool empty() const { return min.x > max.x || min.y > max.y || min.z > max.z; }
    Vec3 size() const { return max - min; }
    Vec3 centre() const { return 0.5 * (min + max); }
    Vec3 closest(const Vec3& point) const { return lesser(greater(point, min), max); }
    double distance(const Vec3& point) const { return glm::distance(point, closest(point)); }
    Box grown(double margin) const { return {min - margin, max + margin}; }
    bool contains(const Vec3& point) const { return overlaps({point, point}); }
    bool overlaps(const Box& other) const {
        return min.x <= other.max.x && other.min.x <= max.x && min.y <= other.max.y && other.min.y <= max.y &&
               min.z <= other.max.z && other.min.z <= max.z;
    }
    void add(const Vec3& point) { add(Box{point, point}); }
    void add(const Box& other) {
        min = lesser(min, other.min);
        max = greater(max, other.max);
    }
};

}  // namespace kiln
