// The axis of a swept capsule covers a parallelogram. A distance changes no faster than its point moves, so one
// sample bounds a whole patch of it, and only patches that could hold a closer approach are split.

#include "query/collide.h"

#include <tuple>

namespace kiln {
namespace {

/// The centres of the spheres that make up a part of a body: `centre` plus or minus each of `along` and `across`.
struct Patch {
    Vec3 centre;
    Vec3 along;
    Vec3 across;
    double lift;  ///< From the body's point to the centre.
    double radius;
    std::size_t leg;
};

struct Approach {
    double assured = kInfinity;
    Patch patch{};
    Sample sample;
};

/// The patch of each leg, with the bottom of a capsule `bottom` above its point.
std::vector<Patch> patches_of(const Body& body, const CollideOptions& options, double bottom) {
    std::vector<Patch> patches;
    for (std::size_t leg = 0; leg == 0 || leg + 1 < body.points.size(); ++leg) {
        const std::size_t next = std::min(leg + 1, body.points.size() - 1);
        const double radius = std::max(body.radii[leg], body.radii[next]);
        const double low = options.height > 0 ? bottom + radius : 0;
        const double high = std::max(low, options.height - radius);
        const Vec3 along = (body.points[next] - body.points[leg]) / 2.0;
        const double lift = (low + high) / 2;
        patches.push_back(
            {body.points[leg] + along + lift * options.up, along, (high - lift) * options.up, lift, radius, leg});
    }
    return patches;
}

/// Clearances below `threshold` are settled finely, and others to a few percent.
Approach closest_approach(const Field& field, std::vector<Patch> open, double threshold) {
    constexpr std::size_t kBatch = 256;
    double largest = 0;
    for (const Patch& patch : open)
        largest = std::max({largest, patch.radius, glm::length(patch.across), glm::length(patch.along) / 100});
    const double finest =
        std::max(field.voxel_size() > 0 ? field.voxel_size() / 10 : largest / 100, 10 * field.precision());

    Approach best;
    double least = kInfinity;  // At the centre of any patch.
    std::vector<Patch> batch;
    std::vector<Vec3> centres;
    std::vector<Sample> samples;
    while (!open.empty()) {
        batch.assign(open.end() - static_cast<std::ptrdiff_t>(std::min(kBatch, open.size())), open.end());
        open.resize(open.size() - batch.size());
        centres.clear();
        for (const Patch& patch : batch) centres.push_back(patch.centre);
        samples.resize(batch.size());
        field.sample(centres, samples);
        for (std::size_t i = 0; i < batch.size(); ++i) {
            Patch patch = batch[i];
            const double clearance = field.assured_distance(samples[i]) - patch.radius;
            if (clearance < least) {
                least = clearance;
                best.patch = patch;
                best.sample = samples[i];
            }
            const double reach =
                std::max(glm::length(patch.along + patch.across), glm::length(patch.along - patch.across));
            const double slack = std::max(finest, 0.05 * std::max(least - threshold, -least));
            if (clearance - reach >= least - slack) {
                best.assured = std::min(best.assured, clearance - reach);
                continue;
            }
            const bool lengthwise = glm::length(patch.along) > glm::length(patch.across);
            const Vec3 half = (lengthwise ? patch.along : patch.across) /= 2.0;
            for (const double side : {-1.0, 1.0}) {
                Patch& part = open.emplace_back(patch);
                part.centre += side * half;
                if (!lengthwise) part.lift += side * glm::length(half);
            }
        }
    }
    return best;
}

/// Pushes along the normal of the deepest contact until none is left, which also leads out of a corner.
Vec3 push_out(const Field& field, const Vec3& position, double radius, const CollideOptions& options) {
    constexpr int kMaxPushes = 12;
    Body body{"", {position}, {radius}};
    for (int round = 0; round < kMaxPushes; ++round) {
        const Approach approach = closest_approach(field, patches_of(body, options, options.step), 0);
        if (approach.assured > 0) break;
        // Deep in a solid the bound of an estimate would overshoot.
        const bool deep = approach.sample.estimate && approach.sample.distance < 0;
        const double depth = deep ? radius - approach.sample.distance : -approach.assured;
        body.points[0] += (depth + 100 * field.precision()) * field.normal_at(approach.patch.centre);
    }
    return body.points[0] - position;
}

/// The first place of the body with nothing under it.
std::optional<std::pair<Vec3, std::size_t>> find_drop(const Field& field, const Body& body,
                                                      const CollideOptions& options) {
    constexpr double kMaxProbes = 1e5;
    for (const Patch& patch : patches_of(body, options, options.step)) {
        const double spacing = std::max({patch.radius / 2, field.voxel_size(), 1000 * field.precision()});
        const auto gaps = static_cast<int>(std::min(std::ceil(2 * glm::length(patch.along) / spacing), kMaxProbes));
        const double above = options.height > 0 ? options.step + patch.radius : 0;
        const double below = *options.ground + (options.height > 0 ? 0 : patch.radius);
        std::vector<Ray> rays;
        for (int i = 0; i <= gaps; ++i) {
            const Vec3 point = body.points[patch.leg] + patch.along * (2.0 * i / std::max(gaps, 1));
            rays.push_back({point + above * options.up, -options.up, above + below});
        }
        std::vector<Hit> hits(rays.size());
        field.cast(rays, hits);
        if (const auto miss = std::ranges::find_if_not(hits, &Hit::found); miss != hits.end())
            return std::pair(rays[miss - hits.begin()].origin - above * options.up, patch.leg);
    }
    return {};
}

}  // namespace

Collision collide(const Field& field, const Body& body, const CollideOptions& options) {
    const Box domain = field.domain().grown(10 * field.precision());
    const auto outside = std::ranges::find_if(body.points, [&](const Vec3& point) { return !domain.contains(point); });
    if (outside != body.points.end() && body.points.size() > 1) {
        const std::size_t index = outside - body.points.begin();
        Collision stray = collide(field, {"", {*outside}, {body.radii[index]}}, options);
        stray.leg = std::max<std::size_t>(index, 1) - 1;
        return stray;
    }
    if (body.points.size() > 1) field.read_ahead(body.points);

    Approach approach = closest_approach(field, patches_of(body, options, options.step), options.buffer);
    const bool hit = approach.assured <= 0;
    if (!hit && options.height > 0 && options.buffer > 0) {
        // The floor that a capsule stands on must not make it near.
        approach = closest_approach(field, patches_of(body, options, options.step + options.buffer), options.buffer);
    }
    const Patch& patch = approach.patch;
    Collision found{.verdict = hit                                 ? Verdict::kHit
                               : approach.assured < options.buffer ? Verdict::kNear
                                                                   : Verdict::kClear,
                    .clearance = approach.sample.distance - patch.radius,
                    .assured = approach.assured,
                    .position = patch.centre - patch.lift * options.up,
                    .normal = field.normal_at(patch.centre),
                    .leg = patch.leg,
                    .estimate = approach.sample.estimate};
    found.contact = patch.centre - double{approach.sample.distance} * found.normal;
    if (outside != body.points.end()) {
        found.verdict = Verdict::kOutside;
    } else if (hit) {
        found.push = push_out(field, found.position, patch.radius, options);
    } else if (const auto drop = options.ground ? find_drop(field, body, options) : std::nullopt) {
        found.verdict = Verdict::kNoGround;
        std::tie(found.position, found.leg) = *drop;
    }
    return found;
}

}  // namespace kiln
