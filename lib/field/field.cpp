#include "field/field.h"

#include <array>
#include <numbers>
#include <numeric>
#include <vector>

#include "field/crossing.h"

namespace kiln {
namespace {

constexpr int kMaxTraceSteps = 20000;

/// How far a ray may move from a point that is `gap` short of contact.
double safe_step(double gap, double voxel, double radius) {
    // Behind a baked sheet the field is up to four times too steep, for about three voxels.
    const double step = std::max(gap - 3 * voxel, gap / 4);
    // A sphere that slides along a wall must make headway; this cuts a corner by 0.1% of its radius at most.
    return std::max(step, radius / 16);
}

}  // namespace

double Field::assured_distance(const Sample& sample) const {
    return sample.lower - std::numbers::sqrt3 / 2 * voxel_size();
}

double Field::precision() const {
    if (voxel_size() > 0) return 1e-4 * voxel_size();
    const double size = max_component(surface_bounds().size());
    return 1e-6 * (size > 0 ? size : 1);
}

void Field::normals(std::span<const Vec3> points, std::span<Vec3f> out) const {
    difference_normals(*this, points, out, std::max(voxel_size() / 2, 100 * precision()));
}

void Field::cast(std::span<const Ray> rays, std::span<Hit> out) const {
    const double voxel = voxel_size();
    const double contact = precision();
    const Box bounds = surface_bounds();
    const double horizon = 1e10 * contact;

    std::vector<std::size_t> active(rays.size());
    std::iota(active.begin(), active.end(), 0);
    std::vector<double> last_clear(rays.size(), 0);
    std::vector<Vec3> points;
    std::vector<Sample> samples;
    std::ranges::fill(out, Hit{.t = 0});
    while (!active.empty()) {
        points.clear();
        for (const std::size_t i : active) points.push_back(rays[i].origin + out[i].t * rays[i].direction);
        samples.resize(points.size());
        sample(points, samples);

        std::size_t kept = 0;
        for (std::size_t slot = 0; slot < points.size(); ++slot) {
            const std::size_t i = active[slot];
            const Ray& ray = rays[i];
            Hit& hit = out[i];
            const double gap = samples[slot].lower - ray.radius;
            if (gap < 0 && hit.t > 0) {
                hit.t = find_crossing(last_clear[i], hit.t, contact, [&](double t) {
                    return sample_at(ray.origin + t * ray.direction).lower - ray.radius;
                });
            } else if (gap > contact && ++hit.steps < kMaxTraceSteps) {
                // A ray that runs out of steps has been grazing a surface, and counts as touching it.
                if (hit.t >= ray.reach || bounds.distance(points[slot]) > horizon + bounds.distance(ray.origin)) {
                    hit.t = kInfinity;
                } else {
                    last_clear[i] = hit.t;
                    hit.t = std::min(hit.t + safe_step(gap, voxel, ray.radius), ray.reach);
                    active[kept++] = i;
                }
            }
        }
        active.resize(kept);
    }
}

Sample Field::sample_at(const Vec3& point) const {
    Sample answer;
    sample({&point, 1}, {&answer, 1});
    return answer;
}

Vec3 Field::normal_at(const Vec3& point) const {
    Vec3f normal;
    normals({&point, 1}, {&normal, 1});
    return normal;
}

Hit Field::cast_one(const Ray& ray) const {
    Hit hit;
    cast({&ray, 1}, {&hit, 1});
    return hit;
}

void difference_normals(const Field& field, std::span<const Vec3> points, std::span<Vec3f> out, double step) {
    constexpr std::size_t kBatch = 48;
    constexpr std::size_t kProbes = 6;
    std::array<Vec3, kBatch * kProbes> probes;
    std::array<Sample, kBatch * kProbes> samples;
    for (std::size_t first = 0; first < points.size(); first += kBatch) {
        const std::size_t count = std::min(kBatch, points.size() - first);
        for (std::size_t i = 0; i < count * kProbes; ++i) {
            probes[i] = points[first + i / kProbes];
            probes[i][static_cast<int>(i % kProbes / 2)] += i % 2 == 0 ? step : -step;
        }
        field.sample(std::span(probes).first(count * kProbes), std::span(samples).first(count * kProbes));
        for (std::size_t i = 0; i < count; ++i) {
            const Sample* around = &samples[i * kProbes];
            Vec3 slope;
            for (int axis = 0; axis < 3; ++axis)
                slope[axis] = around[2 * axis].distance - around[2 * axis + 1].distance;
            if (slope == Vec3(0)) {
                // Midway between two surfaces the differences cancel; either side will do.
                const auto* highest = std::ranges::max_element(around, around + kProbes, {}, &Sample::distance);
                slope[static_cast<int>(highest - around) / 2] = 1;
            }
            out[first + i] = glm::normalize(slope);
        }
    }
}

}  // namespace kiln
