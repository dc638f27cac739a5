#include "render/visibility.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace kiln::render {
namespace {

/// A ray towards a light, with the narrowest gap so far as a share of the light's cone.
struct ShadowRay {
    Ray ray;
    std::size_t footing;
    double t;
    double spread;  ///< The cone's radius over its length.
    double stretch;
    double narrowest = 1;
    /// The two samples before this one, the older first.
    std::array<double, 2> times{0, 0};
    std::array<double, 2> gaps{0, 0};

    /// The least gap around the last sample. Past an edge the squared gap is a parabola, whose vertex does not
    /// depend on where the samples fell; the samples alone would draw bands.
    double dip(double gap) const {
        if (!(gaps[1] < gaps[0] && gaps[1] <= gap)) return gaps[1];
        const double before = (gaps[1] * gaps[1] - gaps[0] * gaps[0]) / (times[1] - times[0]);
        const double after = (gap * gap - gaps[1] * gaps[1]) / (t - times[1]);
        const double bend = (after - before) / (t - times[0]);
        const double slope = before + bend * (times[1] - times[0]);
        return std::sqrt(std::max(gaps[1] * gaps[1] - slope * slope / (4 * bend), 0.25 * gaps[1] * gaps[1]));
    }
};

}  // namespace

std::vector<Footing> footings_of(const World& world, std::span<const Surface> surfaces) {
    std::vector<Footing> footings;
    footings.reserve(surfaces.size());
    for (const Surface& surface : surfaces) {
        const double lift =
            std::max<double>(0.75 * surface.material.voxel_size, 1.5 * world.footprint(surface.position));
        const Vec3 normal = surface.normal;
        footings.push_back({surface.position + lift * normal, normal, lift, 1, surface.kind == Surface::Kind::kGround});
    }
    if (!world.is_scene()) return footings;

    // Along the normal, the slope of a true distance is 1.
    std::vector<Vec3> points;
    for (std::size_t i = 0; i < surfaces.size(); ++i)
        points.insert(points.end(),
                      {surfaces[i].position, glm::mix(surfaces[i].position, footings[i].position, 0.125)});
    std::vector<Sample> samples(points.size());
    world.field().sample(points, samples);
    for (std::size_t i = 0; i < surfaces.size(); ++i) {
        const double slope = (samples[2 * i + 1].distance - samples[2 * i].distance) / (0.125 * footings[i].lift);
        if (surfaces[i].kind == Surface::Kind::kSolid && surfaces[i].material.voxel_size == 0)
            footings[i].stretch = 1 / std::clamp(slope, 0.1, 1.0);
    }
    return footings;
}

Ray ray_to(const Light& light, const Vec3& from) {
    if (light.is_sun) return {from, light.where};
    const double distance = std::max(glm::distance(light.where, from), 1e-30);
    return {from, (light.where - from) / distance, distance};
}

std::vector<float> shadows(const World& world, std::span<const Footing> footings, const Light& light) {
    constexpr int kMaxSteps = 200;
    constexpr double kDark = 0.04;
    constexpr double kLeastSpread = 0.004;
    const double widest = std::min(0.6 * world.field().distance_limit(), world.size() / 8);
    std::vector<float> lit(footings.size(), 0);
    std::vector<ShadowRay> rays;
    rays.reserve(footings.size());
    for (std::size_t i = 0; i < footings.size(); ++i) {
        const Footing& footing = footings[i];
        Ray ray = ray_to(light, footing.position);
        if (glm::dot(ray.direction, footing.normal) <= 0) continue;
        const double spread = std::max(light.is_sun ? light.softness : light.softness / ray.reach, kLeastSpread);
        // Stopping short lets a lamp sit in a glowing shape of its own radius.
        if (!light.is_sun) ray.reach = std::max(0.0, ray.reach - 2.5 * light.softness);
        const double far = world.bounds().distance(ray.origin) + world.size();
        const auto [enter, leave] = world.passage(ray, std::min(widest, spread * far));
        ray.reach = leave;
        lit[i] = 1;
        if (enter < leave) rays.push_back({ray, i, std::max(enter, footing.lift), spread, footing.stretch});
    }

    std::vector<Vec3> points(rays.size());
    std::vector<Sample> samples(rays.size());
    for (int steps = 1; !rays.empty(); ++steps) {
        for (std::size_t i = 0; i < rays.size(); ++i)
            points[i] = rays[i].ray.origin + rays[i].t * rays[i].ray.direction;
        world.sample(std::span(points).first(rays.size()), samples);
        std::size_t kept = 0;
        for (std::size_t i = 0; i < rays.size(); ++i) {
            ShadowRay& ray = rays[i];
            const auto radius_at = [&](double t) { return std::min(ray.spread * t, widest); };
            const double gap = samples[i].distance * ray.stretch;
            const double radius = radius_at(ray.t);
            if (gap < 2 * radius || ray.gaps[1] < 2 * radius) {
                ray.narrowest = std::min(ray.narrowest, gap / radius);
                if (steps > 2) ray.narrowest = std::min(ray.narrowest, ray.dip(gap) / radius_at(ray.times[1]));
            }
            ray.times = {ray.times[1], ray.t};
            ray.gaps = {ray.gaps[1], gap};
            // Steps shorten near the cone, where they would show.
            ray.t +=
                std::max<double>(samples[i].lower - 0.4 * std::min<double>(samples[i].lower, radius), kDark * radius);
            if (ray.narrowest > kDark && ray.t < ray.ray.reach && steps < kMaxSteps) {
                if (kept != i) rays[kept] = ray;
                ++kept;
            } else {
                lit[ray.footing] = static_cast<float>(glm::smoothstep(kDark, 1.0, ray.narrowest));
            }
        }
        rays.resize(kept);
    }
    return lit;
}

std::vector<float> openness(const World& world, std::span<const Footing> footings) {
    // Eight feelers lean away from the normal towards the corners of a cube, which needs no tangents and so has no
    // seams. Each compares the distances that it meets with those that an open plane would give.
    constexpr double kLean = 0.48;
    constexpr int kFeelers = 8;
    constexpr std::array kLengths{0.1, 0.33, 1.0};
    const double longest = std::min(world.size() / 16, 0.4 * world.field().distance_limit());
    std::vector<float> open(footings.size(), 1);
    std::vector<Vec3> points(footings.size());
    std::vector<Sample> samples(footings.size());
    std::vector<float> blocked(footings.size());
    for (int corner = 0; corner < kFeelers; ++corner) {
        const Vec3 lean = kLean * (2.0 * Vec3(corner & 1, corner >> 1 & 1, corner >> 2) - 1.0);
        std::ranges::fill(blocked, 0.0F);
        for (const double share : kLengths) {
            const double length = longest * share;
            for (std::size_t i = 0; i < footings.size(); ++i)
                points[i] = footings[i].position + length * (footings[i].normal + lean);
            world.sample(points, samples);
            for (std::size_t i = 0; i < footings.size(); ++i) {
                const Footing& footing = footings[i];
                double gap = samples[i].distance * footing.stretch;
                if (world.ground() && !footing.on_ground) gap = std::min(gap, points[i].y - *world.ground());
                const double expected = footing.lift + length * (1 + glm::dot(lean, footing.normal));
                // What blocks a feeler keeps blocking it, though the next sample may be clear beyond a thin wall.
                blocked[i] = std::max(blocked[i], static_cast<float>(std::clamp(1 - gap / expected, 0.0, 1.0)));
                open[i] -= blocked[i] / (kFeelers * kLengths.size());
            }
        }
    }
    for (float& value : open) value = std::max(value, 0.0F);
    return open;
}

}  // namespace kiln::render
