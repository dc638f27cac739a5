#pragma once

#include <algorithm>
#include <limits>

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/vec3.hpp>
#include <glm/vector_relational.hpp>

namespace kiln {

using Vec3 = glm::dvec3;
using Vec3f = glm::vec3;

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

inline double max_component(const Vec3& v) { return std::max({v.x, v.y, v.z}); }
inline double min_component(const Vec3& v) { return std::min({v.x, v.y, v.z}); }

/// An axis-aligned box that includes its faces. It starts empty.
struct Box {
    Vec3 min{kInfinity};
    Vec3 max{-kInfinity};

    bool empty() const { return min.x > max.x || min.y > max.y || min.z > max.z; }
    Vec3 size() const { return max - min; }
    Vec3 centre() const { return 0.5 * (min + max); }
    Vec3 closest(const Vec3& point) const { return glm::clamp(point, min, max); }
    double distance(const Vec3& point) const { return glm::distance(point, closest(point)); }
    Box grown(double margin) const { return {min - margin, max + margin}; }
    bool contains(const Vec3& point) const { return overlaps({point, point}); }
    bool overlaps(const Box& other) const {
        return min.x <= other.max.x && other.min.x <= max.x && min.y <= other.max.y && other.min.y <= max.y &&
               min.z <= other.max.z && other.min.z <= max.z;
    }
    void add(const Vec3& point) { add(Box{point, point}); }
    void add(const Box& other) {
        // glm::min on vectors calls through a function pointer that the compiler does not inline.
        min = {std::min(min.x, other.min.x), std::min(min.y, other.min.y), std::min(min.z, other.min.z)};
        max = {std::max(max.x, other.max.x), std::max(max.y, other.max.y), std::max(max.z, other.max.z)};
    }
};

}  // namespace kiln
