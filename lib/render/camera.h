#pragma once

#include <span>

#include "field/field.h"
#include "scene/stage.h"

namespace kiln::render {

/// Maps between the world and a picture. Pixel (0, 0) covers 0 to 1 on both axes, at the top left.
class Camera {
public:
    /// `settings` has an eye and a target, apart.
    Camera(const CameraSettings& settings, int width, int height);

    const Vec3& eye() const { return eye_; }
    const Vec3& right() const { return right_; }
    const Vec3& up() const { return up_; }
    const Vec3& forward() const { return forward_; }

    Ray ray(double x, double y) const {
        const Vec3 across = (x - half_width_) * pixel_ * right_ + (half_height_ - y) * pixel_ * up_;
        return orthographic_ ? Ray{eye_ + across, forward_} : Ray{eye_, glm::normalize(forward_ + across)};
    }

    /// The width of a pixel, `t` along a ray.
    double footprint(double t) const { return orthographic_ ? pixel_ : pixel_ * t; }

    /// The picture's x and y, and the distance along that ray, of a point in front of the camera.
    Vec3 project(const Vec3& point) const;

private:
    Vec3 eye_;
    Vec3 forward_;
    Vec3 right_;
    Vec3 up_;
    double half_width_;
    double half_height_;
    double pixel_;  ///< World units, at a distance of 1 in perspective.
    bool orthographic_;
};

/// Where a camera that has no eye looks from.
struct Orbit {
    double azimuth = 0;    ///< Degrees about y, from +z towards +x.
    double elevation = 0;  ///< Degrees above the horizon.

    Vec3 towards_eye() const;
};

/// Fills in the eye and the target, so that `points` just fit a picture `aspect` times as wide as it is high.
/// With `all_round` they fit from every azimuth.
CameraSettings framed(CameraSettings settings, std::span<const Vec3> points, const Orbit& orbit, double aspect,
                      bool all_round);

/// Carries the eye about the vertical through the target.
CameraSettings turned(CameraSettings settings, double degrees);

}  // namespace kiln::render
