#include "render/camera.h"

#include <cmath>

#include <glm/trigonometric.hpp>

namespace kiln::render {
namespace {

/// The share of the picture that framed points fill.
constexpr double kFill = 0.9;

double half_tangent(const CameraSettings& settings) { return std::tan(glm::radians(settings.fov) / 2); }

Vec3 about_vertical(const Vec3& v, double degrees) {
    const double cosine = std::cos(glm::radians(degrees));
    const double sine = std::sin(glm::radians(degrees));
    return {cosine * v.x + sine * v.z, v.y, cosine * v.z - sine * v.x};
}

/// The extremes of some points in a camera's own axes.
struct Spread {
    Box box;
    /// The eye's x and y must lie between `high + z * slope` and `low - z * slope`, where z is its own depth.
    Box sheared;

    Spread(const Camera& view, std::span<const Vec3> points, const Vec3& slopes) {
        for (const Vec3& point : points) {
            const Vec3 from_eye = point - view.eye();
            const Vec3 local(glm::dot(from_eye, view.right()), glm::dot(from_eye, view.up()),
                             glm::dot(from_eye, view.forward()));
            box.add(local);
            sheared.min = glm::min(sheared.min, local + local.z * slopes);
            sheared.max = glm::max(sheared.max, local - local.z * slopes);
        }
    }
};

/// A camera at `centre` that has the axes of one on `orbit`.
Camera axes_at(CameraSettings settings, const Vec3& centre, const Orbit& orbit) {
    settings.eye = centre;
    settings.target = centre - orbit.towards_eye() * std::max(1.0, glm::length(centre));
    return {settings, 1, 1};
}

}  // namespace

Camera::Camera(const CameraSettings& settings, int width, int height)
    : eye_(*settings.eye),
      forward_(glm::normalize(*settings.target - eye_)),
      half_width_(width / 2.0),
      half_height_(height / 2.0),
      pixel_(half_tangent(settings) / half_height_),
      orthographic_(settings.orthographic) {
    // Looking along the up direction, the picture is a map with -z at the top.
    for (const Vec3& up : {settings.up.value_or(Vec3(0, 1, 0)), Vec3(0, 0, -1), Vec3(0, 1, 0)}) {
        right_ = glm::cross(forward_, up);
        if (glm::length(right_) > 1e-9) break;
    }
    right_ = glm::normalize(right_);
    up_ = glm::cross(right_, forward_);
    if (orthographic_)
        pixel_ = settings.height ? *settings.height / height : pixel_ * glm::distance(eye_, *settings.target);
}

Vec3 Camera::project(const Vec3& point) const {
    const Vec3 from_eye = point - eye_;
    const double depth = glm::dot(from_eye, forward_);
    return {half_width_ + glm::dot(from_eye, right_) / footprint(depth),
            half_height_ - glm::dot(from_eye, up_) / footprint(depth), orthographic_ ? depth : glm::length(from_eye)};
}

Vec3 Orbit::towards_eye() const {
    return about_vertical({0, std::sin(glm::radians(elevation)), std::cos(glm::radians(elevation))}, azimuth);
}

CameraSettings framed(CameraSettings settings, std::span<const Vec3> points, const Orbit& orbit, double aspect,
                      bool all_round) {
    Box bounds;
    for (const Vec3& point : points) bounds.add(point);
    const double size = glm::length(bounds.size());
    Vec3 target = settings.target.value_or(bounds.centre());
    if (settings.eye) {
        const bool apart = glm::distance(target, *settings.eye) > 1e-9 * size;
        settings.target = apart ? target : *settings.eye - Vec3(0, 0, size);
        return settings;
    }

    const Vec3 shape(aspect, 1, 0);
    const Vec3 slopes = settings.orthographic ? Vec3(0) : kFill * half_tangent(settings) * shape;
    if (!settings.target && !all_round) {
        const Camera view = axes_at(settings, target, orbit);
        const Vec3 middle = Spread(view, points, slopes).sheared.centre();
        target += middle.x * view.right() + middle.y * view.up();
    }
    double distance = 0;
    double half_height = 0;
    for (int turn = 0; turn < (all_round ? 360 : 1); turn += 15) {
        const Spread spread(axes_at(settings, target, {orbit.azimuth + turn, orbit.elevation}), points, slopes);
        const Vec3 reach = glm::max(spread.sheared.max, -spread.sheared.min);
        half_height = std::max({half_height, reach.x / aspect, reach.y});
        distance = std::max(distance, size / 4 - spread.box.min.z);
    }
    half_height /= kFill;
    if (settings.orthographic && !settings.height) settings.height = 2 * half_height;
    settings.target = target;
    settings.eye = target + orbit.towards_eye() * std::max(distance, half_height / half_tangent(settings));
    return settings;
}

CameraSettings turned(CameraSettings settings, double degrees) {
    settings.eye = *settings.target + about_vertical(*settings.eye - *settings.target, degrees);
    return settings;
}

}  // namespace kiln::render
