#pragma once

#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "render/camera.h"
#include "scene/scene.h"

namespace kiln::render {

/// Takes away all that lies beyond a plane.
struct Clip {
    Vec3 normal{0, 1, 0};  ///< Of unit length, into the part that is taken away.
    double offset = 0;

    double distance(const Vec3& point) const { return glm::dot(normal, point) - offset; }
};

/// What a ray met.
struct Surface {
    enum class Kind { kNothing, kSolid, kCut, kGround };

    Kind kind = Kind::kNothing;
    int steps = 0;
    double t = kInfinity;
    Vec3 position{0};
    Vec3f normal{0};
    Material material;
};

/// All that is drawn: a field, perhaps clipped, and perhaps a ground.
class World {
public:
    /// Rays stop within a part of a pixel of `camera`.
    World(const Field& field, const Camera& camera, const std::optional<Clip>& clip, std::optional<double> ground);

    const Field& field() const { return field_; }
    bool is_scene() const { return scene_ != nullptr; }
    const Camera& camera() const { return camera_; }
    const std::optional<double>& ground() const { return ground_; }
    const Box& bounds() const { return bounds_; }
    /// Nothing is drawn outside this finite box.
    const Box& extent() const { return extent_; }
    /// The diagonal of the bounds.
    double size() const { return size_; }

    /// `starts`, if not empty, says how far each ray is thought to be clear.
    std::vector<Surface> trace(std::span<const Ray> rays, std::span<const double> starts = {}) const;

    /// The field with the clip applied, and without the ground.
    void sample(std::span<const Vec3> points, std::span<Sample> out) const;

    /// The part of `ray` within `margin` of where solids can be; empty if the first is not below the second.
    std::pair<double, double> passage(const Ray& ray, double margin = 0) const;

    /// The width of a pixel at `point`.
    double footprint(const Vec3& point) const { return camera_.footprint(glm::distance(point, camera_.eye())); }

    /// How far an endless scene has faded into the backdrop at `point`, from 0 to 1.
    double haze(const Vec3& point) const { return glm::smoothstep(0.0, horizon_, bounds_.distance(point)); }

private:
    void march(std::span<const Ray> rays, std::span<Hit> out) const;
    void describe(std::span<Surface* const> solids) const;
    Vec3f cut_normal(const Vec3& point) const;

    const Field& field_;
    const Scene* scene_;  ///< The same field, if it is a scene.
    Camera camera_;
    std::optional<Clip> clip_;
    std::optional<double> ground_;
    Box bounds_;
    double size_;
    double horizon_;  ///< How far beyond `bounds_` an endless scene is drawn.
    Box extent_;
};

}  // namespace kiln::render
