#include "render/world.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "field/crossing.h"

namespace kiln::render {
namespace {

constexpr Material kCutMaterial{.color{0.30F, 0.085F, 0.05F}, .roughness = 0.9F, .painted = 1};

Box extent_of(const Field& field, const Scene* scene, double margin) {
    if (scene == nullptr) return field.domain();
    const Box bounds = field.surface_bounds();
    const double size = glm::length(bounds.size());
    const Box horizon = bounds.grown(margin);
    const Box reach = scene->has_own_bounds() ? bounds : scene->reach().grown(size / 100);
    return {horizon.closest(reach.min), horizon.closest(reach.max)};
}

}  // namespace

World::World(const Field& field, const Camera& camera, const std::optional<Clip>& clip, std::optional<double> ground)
    : field_(field),
      scene_(dynamic_cast<const Scene*>(&field)),
      camera_(camera),
      clip_(clip),
      ground_(ground),
      bounds_(field.surface_bounds()),
      size_(glm::length(bounds_.size())),
      horizon_(3 * (size_ + bounds_.distance(camera.eye()))),
      extent_(extent_of(field, scene_, horizon_)) {}

std::pair<double, double> World::passage(const Ray& ray, double margin) const {
    double enter = 0;
    double leave = ray.reach;
    // Keeps the part where `value + t * rate` is not positive.
    const auto keep = [&](double value, double rate) {
        if (rate < 0)
            enter = std::max(enter, -value / rate);
        else if (rate > 0 || value > 0)
            leave = std::min(leave, -value / std::abs(rate));
    };
    for (int axis = 0; axis < 3; ++axis) {
        const double rate = ray.direction[axis];
        const double before = extent_.min[axis] - margin - ray.origin[axis];
        const double after = extent_.max[axis] + margin - ray.origin[axis];
        const double inverse = 1 / (rate == 0 ? 1e-300 : rate);
        enter = std::max(enter, std::min(before * inverse, after * inverse));
        leave = std::min(leave, std::max(before * inverse, after * inverse));
    }
    if (clip_) keep(clip_->distance(ray.origin) - margin, glm::dot(clip_->normal, ray.direction));
    return {enter, leave};
}

void World::sample(std::span<const Vec3> points, std::span<Sample> out) const {
    field_.sample(points, out);
    // Beyond a bare narrow band, nothing is known to be near.
    const double limit = 0.95 * field_.distance_limit();
    for (std::size_t i = 0; limit < kInfinity && i < points.size(); ++i)
        if (out[i].distance > limit) out[i].distance = static_cast<float>(size_);
    const bool cropped = scene_ != nullptr && scene_->has_own_bounds();
    for (std::size_t i = 0; (clip_ || cropped) && i < points.size(); ++i) {
        const double to_box =
            cropped ? max_component(glm::max(extent_.min - points[i], points[i] - extent_.max)) : -kInfinity;
        const auto removed = static_cast<float>(std::max(clip_ ? clip_->distance(points[i]) : -kInfinity, to_box));
        out[i].distance = std::max(out[i].distance, removed);
        out[i].lower = std::max(out[i].lower, removed);
    }
}

/// Sphere tracing, as fine as a picture needs and no finer.
void World::march(std::span<const Ray> rays, std::span<Hit> out) const {
    constexpr int kMaxSteps = 1000;
    constexpr double kTouch = 0.1;  // Of a pixel.
    struct Walker {
        std::size_t ray;
        double t;
        double clear;  ///< The last place that was sampled.
        double gap;    ///< The value there.
    };
    std::vector<Walker> walkers(rays.size());
    for (std::size_t i = 0; i < rays.size(); ++i) walkers[i].ray = i;
    std::vector<Vec3> points(rays.size());
    std::vector<Sample> samples(rays.size());
    for (int steps = 1; !walkers.empty(); ++steps) {
        const std::size_t count = walkers.size();
        for (std::size_t i = 0; i < count; ++i)
            points[i] = rays[walkers[i].ray].origin + walkers[i].t * rays[walkers[i].ray].direction;
        field_.sample(std::span(points).first(count), samples);
        std::size_t kept = 0;
        for (std::size_t i = 0; i < count; ++i) {
            const Walker walker = walkers[i];
            const Ray& ray = rays[walker.ray];
            const double gap = samples[i].lower;
            // A ray that has grazed for long is given a wider and wider touch.
            const double touch = kTouch * footprint(points[i]) * (1 + steps * steps / 4000.0);
            if (gap < -touch && steps > 1) {
                // The back of a baked sheet is nearer than its distances say.
                out[walker.ray] = {
                    find_crossing(walker.clear, walker.t, touch,
                                  [&](double t) { return field_.sample_at(ray.origin + t * ray.direction).lower; }),
                    steps};
            } else if (gap <= 0 && steps == 1) {
                out[walker.ray] = {0, steps};
            } else if ((gap < touch && gap < walker.gap) || steps == kMaxSteps) {
                // The last two gaps say how steeply the ray comes in, and so how much further the surface is.
                const double rest = gap * (walker.t - walker.clear) / std::max(walker.gap - gap, 1e-30);
                out[walker.ray] = {walker.t + std::clamp(rest, -touch, 16 * touch), steps};
            } else if (walker.t >= ray.reach) {
                out[walker.ray] = {kInfinity, steps};
            } else {
                walkers[kept++] = {walker.ray, std::min(walker.t + std::max(gap, touch / 2), ray.reach), walker.t, gap};
            }
        }
        walkers.resize(kept);
    }
}

Vec3f World::cut_normal(const Vec3& point) const {
    const Vec3 outside = glm::max(extent_.min - point, point - extent_.max);
    const double nearest = max_component(outside);
    if (clip_ && clip_->distance(point) >= nearest) return clip_->normal;
    return glm::normalize(Vec3(glm::equal(outside, Vec3(nearest))) *
                          (2.0 * Vec3(glm::greaterThan(point, extent_.centre())) - 1.0));
}

std::vector<Surface> World::trace(std::span<const Ray> rays, std::span<const double> starts) const {
    struct Leg {
        std::size_t ray;
        double start;
        bool leapt;
    };
    std::vector<Surface> surfaces(rays.size());
    std::vector<Ray> inner;
    std::vector<Leg> legs;
    inner.reserve(rays.size());
    legs.reserve(rays.size());
    for (std::size_t i = 0; i < rays.size(); ++i) {
        const Ray& ray = rays[i];
        if (ground_ && ray.origin.y > *ground_ && ray.direction.y < 0) {
            const double t = (*ground_ - ray.origin.y) / ray.direction.y;
            surfaces[i] = {Surface::Kind::kGround, 0, t, ray.origin + t * ray.direction, {0, 1, 0}, kDefaultMaterial};
        }
        const auto [enter, leave] = passage({ray.origin, ray.direction, surfaces[i].t});
        const double start = starts.empty() ? enter : std::max(enter, starts[i]);
        if (start >= leave) continue;
        inner.push_back({ray.origin + start * ray.direction, ray.direction, leave - start});
        legs.push_back({i, start, start > enter + 1e-6 * size_});
    }
    if (inner.empty()) return surfaces;

    std::vector<Hit> hits(inner.size());
    // A volume finds the exact crossing of its interpolated samples, and leaps over its empty bricks.
    scene_ == nullptr ? field_.cast(inner, hits) : march(inner, hits);

    std::vector<Surface*> solids;
    solids.reserve(hits.size());
    for (std::size_t k = 0; k < hits.size(); ++k) {
        Surface& surface = surfaces[legs[k].ray];
        surface.steps = hits[k].steps;
        if (!hits[k].found()) continue;
        surface.t = legs[k].start + hits[k].t;
        surface.position = inner[k].origin + hits[k].t * inner[k].direction;
        if (hits[k].t > 1e-9 * size_) {
            solids.push_back(&surface);
        } else if (legs[k].leapt) {
            // Across the opening of a mesh, a solid begins with no distance to warn of it.
            surface = trace(rays.subspan(legs[k].ray, 1)).front();
        } else {
            surface.kind = Surface::Kind::kCut;
            surface.normal = legs[k].start > 0 ? cut_normal(surface.position) : Vec3f(-inner[k].direction);
            surface.material = kCutMaterial;
            surface.material.voxel_size = static_cast<float>(field_.voxel_size());
        }
    }
    describe(solids);
    return surfaces;
}

/// Fills in what lies at the position of each.
void World::describe(std::span<Surface* const> solids) const {
    std::vector<Vec3> points(solids.size());
    std::ranges::transform(solids, points.begin(), &Surface::position);
    std::vector<Vec3f> normals(points.size());
    field_.normals(points, normals);
    Material plain = kDefaultMaterial;
    plain.voxel_size = static_cast<float>(field_.voxel_size());
    std::vector<Material> materials(scene_ == nullptr ? 0 : points.size());
    if (scene_ != nullptr) scene_->materials(points, materials);
    for (std::size_t k = 0; k < solids.size(); ++k) {
        solids[k]->kind = Surface::Kind::kSolid;
        solids[k]->normal = normals[k];
        solids[k]->material = scene_ == nullptr ? plain : materials[k];
    }
}

}  // namespace kiln::render
