#include "inspect/mesh_probe.h"

#include <cmath>
#include <numbers>

namespace kiln {
namespace {

double squared(const Vec3& v) { return glm::dot(v, v); }

Vec3 closest_on(const Corners& t, const Vec3& point) {
    const Vec3 normal = glm::cross(t[1] - t[0], t[2] - t[0]);
    Vec3 best(kInfinity);
    // A sliver's normal is mostly rounding, and its edges cover it.
    const bool is_sliver = squared(normal) <= 1e-20 * squared(t[1] - t[0]) * squared(t[2] - t[0]);
    for (int i = 0; i < 3; ++i) {
        const Vec3 &from = t[i], &to = t[(i + 1) % 3];
        if (!is_sliver && glm::dot(glm::cross(to - from, point - from), normal) >= 0) continue;
        const Vec3 on_edge = closest_on_segment(from, to, point);
        if (squared(on_edge - point) < squared(best - point)) best = on_edge;
    }
    return best.x < kInfinity ? best : point - normal * (glm::dot(point - t[0], normal) / squared(normal));
}

/// Möller and Trumbore's test. Infinite for a miss.
double distance_along(const Corners& t, const Vec3& origin, const Vec3& direction) {
    const Vec3 side = t[1] - t[0], other_side = t[2] - t[0], offset = origin - t[0];
    const Vec3 across = glm::cross(direction, other_side), up = glm::cross(offset, side);
    const double scale = 1 / glm::dot(side, across);
    const double u = scale * glm::dot(offset, across), v = scale * glm::dot(direction, up);
    const double along = scale * glm::dot(other_side, up);
    return u >= 0 && v >= 0 && u + v <= 1 && along >= 0 ? along : kInfinity;
}

/// The longest edge of a triangle.
struct Spine {
    explicit Spine(const Corners& t) {
        for (int i = 0; i < 3; ++i)
            if (const Vec3 edge = t[(i + 1) % 3] - t[i]; squared(edge) > squared(way)) start = t[i], way = edge;
    }

    /// Which of `count` equal stretches lies beside a point.
    int stretch_of(const Vec3& point, int count) const {
        return static_cast<int>(std::clamp(count * glm::dot(point - start, way) / squared(way), 0.0, count - 1.0));
    }

    Vec3 start{0};
    Vec3 way{0};
};

/// More for a face that fills less of its box.
double stretches_for(const Corners& t) {
    const Vec3 size = box_of(t).size();
    const double emptiness = (size.x * size.y + size.y * size.z + size.z * size.x) / area_of(t);
    return emptiness > 0 ? std::min(std::sqrt(emptiness) / 2, 64.0) : 1;
}

}  // namespace

MeshProbe::MeshProbe(const Mesh& mesh) : mesh_(mesh) {
    constexpr double kMostAddedStretches = 2e6;
    double added = 0;
    for (const Face& face : mesh.faces) added += std::max(0.0, std::floor(stretches_for(mesh.corners(face))) - 1);
    const double share = kMostAddedStretches / std::max(added, kMostAddedStretches);
    for (std::uint32_t face = 0; face < mesh.faces.size(); ++face) {
        const auto count =
            static_cast<std::uint16_t>(1 + share * std::max(0.0, stretches_for(mesh.corners(mesh.faces[face])) - 1));
        for (std::uint16_t index = 0; index < count; ++index) stretches_.push_back({face, index, count});
    }
    tree_ = Bvh(stretches_.size(), [&](std::size_t i) {
        const auto [face, index, count] = stretches_[i];
        const Corners t = mesh.corners(mesh.faces[face]);
        if (count == 1) return box_of(t);
        const Spine spine(t);
        const Vec3 from = spine.start + spine.way * (1.0 * index / count);
        const double length = glm::length(spine.way);
        return box_of({from, from, from + spine.way / (1.0 * count)}).grown(2 * area_of(t) / length + 1e-9 * length);
    });
}

std::vector<SurfacePoint> spread_over(const Mesh& mesh, std::size_t count) {
    double total = 0;
    for (const Face& face : mesh.faces) total += area_of(mesh.corners(face));
    std::vector<SurfacePoint> points;
    double covered = 0;
    for (std::uint32_t face = 0; face < mesh.faces.size(); ++face) {
        const Corners t = mesh.corners(mesh.faces[face]);
        covered += area_of(t);
        while (points.size() < count && (points.size() + 0.5) * total < covered * count) {
            // Multiples of the plastic number's inverse powers fill a square evenly; fold it into the triangle.
            double u = glm::fract(0.5 + 0.7548776662 * (points.size() + 1)),
                   v = glm::fract(0.5 + 0.5698402910 * (points.size() + 1));
            if (u + v > 1) u = 1 - u, v = 1 - v;
            points.push_back({t[0] + u * (t[1] - t[0]) + v * (t[2] - t[0]), face});
        }
    }
    return points;
}

SurfacePoint MeshProbe::closest(const Vec3& point) const {
    SurfacePoint best{Vec3(kInfinity), 0};
    double least = kInfinity;
    tree_.nearest(point, [&](std::uint32_t slot) {
        const std::uint32_t face = stretches_[tree_.item(slot)].face;
        const Vec3 candidate = closest_on(mesh_.corners(mesh_.faces[face]), point);
        if (squared(candidate - point) < least) best = {candidate, face}, least = squared(candidate - point);
        return least;
    });
    return best;
}

std::optional<MeshProbe::Hit> MeshProbe::cast(const Vec3& origin, const Vec3& direction, double reach,
                                              const std::function<bool(const Hit&)>& counts) const {
    Hit first{reach, 0};
    // Large but finite along an axis that the ray does not move on, so that no product is 0 * infinity.
    const Vec3 inverse = lesser(greater(1.0 / direction, Vec3(-1e200)), Vec3(1e200));
    tree_.walk([&](std::uint32_t index) {
        const Box box = tree_.world(tree_.node(index).bounds);
        const Vec3 a = (box.min - origin) * inverse, b = (box.max - origin) * inverse;
        if (std::max(max_component(lesser(a, b)), 0.0) > std::min(min_component(greater(a, b)), first.t)) return false;
        if (!tree_.is_leaf(index)) return true;
        for (std::uint32_t slot = tree_.node(index).first; slot < tree_.end_slot(index); ++slot) {
            const Stretch& stretch = stretches_[tree_.item(slot)];
            const Corners t = mesh_.corners(mesh_.faces[stretch.face]);
            const Hit hit{distance_along(t, origin, direction), stretch.face};
            if (!(hit.t < first.t)) continue;
            const bool here =
                stretch.count == 1 || Spine(t).stretch_of(origin + hit.t * direction, stretch.count) == stretch.index;
            if (here && (!counts || counts(hit))) first = hit;
        }
        return true;
    });
    return first.t < reach ? std::optional(first) : std::nullopt;
}

double MeshProbe::winding(const Vec3& point) const {
    double half_angles = 0;
    for (const Face& face : mesh_.faces) {
        // Van Oosterom and Strackee's formula for a triangle's solid angle.
        const Vec3 a = mesh_.vertices[face[0]] - point, b = mesh_.vertices[face[1]] - point,
                   c = mesh_.vertices[face[2]] - point;
        const double la = glm::length(a), lb = glm::length(b), lc = glm::length(c);
        half_angles += std::atan2(glm::dot(a, glm::cross(b, c)),
                                  la * lb * lc + glm::dot(a, b) * lc + glm::dot(b, c) * la + glm::dot(c, a) * lb);
    }
    return half_angles / (2 * std::numbers::pi);
}

}  // namespace kiln
