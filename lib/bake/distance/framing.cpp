#include "bake/distance/framing.h"

#include <cmath>

namespace kiln {
namespace {

// In voxels. An edge or an altitude below this has no direction that survives rounding, and needs none.
constexpr double kNegligible = 1e-9;

Vec3 perpendicular_to(const Vec3& unit) {
    return glm::normalize(glm::cross(unit, std::abs(unit.x) < 0.5 ? Vec3(1, 0, 0) : Vec3(0, 1, 0)));
}

FramedTriangle::Half half_of(double base, double height) {
    const double hypotenuse = std::sqrt(base * base + height * height);
    if (hypotenuse < kNegligible) return {0, 0, 1, 0};
    const double inverse = 1 / hypotenuse;
    return {static_cast<float>(base), static_cast<float>(height * inverse), static_cast<float>(base * inverse),
            static_cast<float>(hypotenuse)};
}

}  // namespace

FramedTriangle frame_triangle(const Corners& corners, const Index3& base) {
    int first = 0;
    double longest = -1;
    for (int i = 0; i < 3; ++i) {
        const Vec3 edge = corners[(i + 1) % 3] - corners[i];
        if (glm::dot(edge, edge) > longest) first = i, longest = glm::dot(edge, edge);
    }
    const Vec3& start = corners[first];
    const Vec3 to_apex = corners[(first + 2) % 3] - start;
    const double length = std::sqrt(longest);
    const Vec3 u = length < kNegligible ? Vec3(1, 0, 0) : (corners[(first + 1) % 3] - start) * (1 / length);
    const double foot = std::clamp(glm::dot(to_apex, u), 0.0, length);
    Vec3 altitude = to_apex - foot * u;
    altitude -= glm::dot(altitude, u) * u;  // On a sliver, the first projection leaves mostly rounding.
    const double height = glm::length(altitude);
    const Vec3 v = height < kNegligible ? perpendicular_to(u) : altitude * (1 / height);

    const Index3 anchor(start + foot * u);
    const Vec3 shift = (Vec3(anchor) - start) - foot * u;
    const auto axis = [&](const Vec3& direction) {
        const Vec3f rounded(direction);
        return FramedTriangle::Axis{rounded.x, rounded.y, rounded.z, static_cast<float>(glm::dot(direction, shift))};
    };
    const Vec3f stored(anchor - base);
    return {stored.x,
            stored.y,
            stored.z,
            static_cast<float>(height),
            axis(u),
            axis(v),
            axis(glm::cross(u, v)),
            half_of(foot, height),
            half_of(length - foot, height)};
}

}  // namespace kiln
