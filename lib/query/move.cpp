// Collide and slide. Interpolation bevels an inside corner over about a voxel, and a sphere that took the bevel for
// a ramp would shoot up the wall. So the velocity answers to the walls that a bevel joins, and only the heading
// follows the bevel itself.

#include "query/move.h"

#include <numbers>
#include <vector>

namespace kiln {
namespace {

constexpr int kMaxSweeps = 16;  // In one step. Time that is left after them is dropped.
constexpr double kSameFacet = 0.9995;
constexpr double kSameWall = 0.9;

/// The last few planes that a sphere has touched within a step.
class Planes {
public:
    /// Replaces those whose cosine with `normal` is over `alike`.
    void add(const Vec3& normal, double alike) {
        auto* const end = std::remove_if(normals_.begin(), normals_.begin() + count_,
                                         [&](const Vec3& other) { return glm::dot(other, normal) > alike; });
        count_ = std::min<std::ptrdiff_t>(end - normals_.begin() + 1, std::ssize(normals_));
        std::shift_right(normals_.begin(), normals_.begin() + count_, 1);
        normals_[0] = normal;
    }

    /// The nearest vector that enters none of the planes.
    Vec3 clip(const Vec3& wanted) const {
        Vec3 best(0);
        const double tolerance = -1e-9 * glm::length(wanted);
        const auto consider = [&](const Vec3& candidate) {
            for (int i = 0; i < count_; ++i)
                if (glm::dot(candidate, normals_[i]) < tolerance) return;
            if (glm::dot(candidate, candidate) > glm::dot(best, best)) best = candidate;
        };
        consider(wanted);
        for (int i = 0; i < count_; ++i) {
            consider(wanted - glm::dot(wanted, normals_[i]) * normals_[i]);
            for (int j = 0; j < i; ++j) {
                const Vec3 crease = glm::cross(normals_[i], normals_[j]);
                if (const double size = glm::dot(crease, crease); size > 1e-12)
                    consider(crease * (glm::dot(wanted, crease) / size));
            }
        }
        return glm::length(best) > -1000 * tolerance ? best : Vec3(0);
    }

private:
    std::array<Vec3, 4> normals_{};
    std::ptrdiff_t count_ = 0;
};

/// A particle within a step.
struct Sweep {
    Particle* particle;
    Vec3 start;
    Vec3 heading;
    double time_left;
    bool started_still;
    Planes walls;
    Planes facets;
};

/// The bound that sweeps obey, and its slope. Unlike the field's normal this is not smoothed.
struct Facet {
    double value;
    Vec3 slope;

    /// A true distance has a slope of one; a bevel does not.
    bool is_true() const { return std::abs(glm::length(slope) - 1) < 0.003; }
};

Facet facet_at(const Field& field, const Vec3& position, double radius) {
    const double step = std::max(50 * field.precision(), 1e-3 * radius);
    std::array<Vec3, 6> probes;
    probes.fill(position);
    for (int i = 0; i < 6; ++i) probes[i][i / 2] += i % 2 == 0 ? step : -step;
    std::array<Sample, 6> around;
    field.sample(probes, around);
    const auto change = [&](int axis) { return around[2 * axis].lower - around[2 * axis + 1].lower; };
    return {around[0].lower, Vec3(change(0), change(1), change(2)) / (2 * step)};
}

/// Adds the walls that the bevel with `normal` joins, as seen from places around it. False if there are no such walls.
bool add_bevelled_walls(const Field& field, const Particle& particle, const Vec3& normal, Planes& walls) {
    constexpr int kProbes = 6;
    const double voxel = field.voxel_size();
    const Vec3 first = glm::normalize(glm::cross(normal, std::abs(normal.x) < 0.7 ? Vec3(1, 0, 0) : Vec3(0, 1, 0)));
    const Vec3 second = glm::cross(normal, first);
    std::vector<Vec3> found;
    for (int i = 0; i < kProbes; ++i) {
        const double angle = 2 * std::numbers::pi * i / kProbes;
        const Vec3 aside = std::cos(angle) * first + std::sin(angle) * second;
        const Vec3 offset = voxel * (2.0 * normal + 3.0 * aside);
        const Facet probe = facet_at(field, particle.position + offset, particle.radius);
        const double gap = probe.value - glm::dot(probe.slope, offset) - particle.radius;
        // The walls of an inside corner face each other, unlike the faces at an outside edge.
        if (probe.is_true() && glm::dot(probe.slope - normal, aside) < 0.1 && gap > -0.05 * voxel &&
            gap < 1.5 * voxel && glm::dot(probe.slope, normal) > -0.1)
            found.push_back(glm::normalize(probe.slope));
    }
    if (std::ranges::all_of(found, [&](const Vec3& wall) { return glm::dot(wall, found[0]) > kSameWall; }))
        return false;
    for (const Vec3& wall : found) walls.add(wall, kSameWall);
    return true;
}

/// Moves a sphere just off the surface, so that its next sweep does not start in contact. Later lifts of a step
/// are higher, to get on along a hollow surface.
void lift(const Field& field, Particle& particle, const Vec3& facet, int sweep) {
    const double least = 10 * field.precision();
    for (const double height : {least * std::min(1 << sweep, 64), least}) {
        const std::array places{particle.position, particle.position + height * facet};
        std::array<Sample, 2> samples;
        field.sample(places, samples);
        if (samples[1].lower - samples[0].lower < height / 8) continue;
        particle.position = places[1];
        return;
    }
}

void respond(const Field& field, Sweep& sweep, int round, const MoveOptions& options) {
    Particle& particle = *sweep.particle;
    const Facet met = facet_at(field, particle.position, particle.radius);
    const Vec3 facet = glm::length(met.slope) > 0.05 ? glm::normalize(met.slope) : field.normal_at(particle.position);
    particle.contact = particle.position - particle.radius * facet;
    particle.normal = facet;
    lift(field, particle, facet, round);
    if (options.response == Response::kStop) {
        particle.velocity = sweep.heading = Vec3(0);
        particle.motion = Motion::kResting;
        return;
    }
    // A bounce that gravity would end within two steps is a contact at rest.
    const double approach = -glm::dot(particle.velocity, facet);
    const bool bounces =
        options.response == Response::kBounce &&
        options.restitution * approach > std::abs(glm::dot(options.gravity, facet)) * options.time_step;
    if (bounces) sweep.walls = sweep.facets = {};
    if (met.is_true() || field.voxel_size() == 0 || !add_bevelled_walls(field, particle, facet, sweep.walls))
        sweep.walls.add(facet, kSameWall);
    sweep.facets.add(facet, kSameFacet);

    Vec3 sliding = sweep.walls.clip(particle.velocity);
    const Vec3 rebound = bounces ? options.restitution * (sliding - particle.velocity) : Vec3(0);
    const double braking = options.friction * glm::length(sliding + rebound - particle.velocity);
    const double speed = glm::length(sliding);
    sliding *= speed > braking ? 1 - braking / speed : 0;
    particle.velocity = sliding + rebound;
    sweep.heading = sweep.facets.clip(particle.velocity);
}

/// Whether a particle has been touching surfaces for a while, and going to and fro.
bool goes_nowhere(Particle& particle, const Vec3& start, double time_step) {
    constexpr int kPatience = 12;
    Particle::Watch& watch = particle.watch;
    if (watch.steps++ == 0) watch.from = start;
    watch.way += std::max(glm::distance(particle.position, start), glm::length(particle.velocity) * time_step);
    if (watch.steps < kPatience) return false;
    const bool nowhere = glm::distance(particle.position, watch.from) <= watch.way / 4;
    watch = {};
    return nowhere;
}

void finish_step(const Field& field, const Sweep& sweep, bool touched, bool blocked, double time_step) {
    Particle& particle = *sweep.particle;
    particle.contacts += touched ? 1 : 0;
    if (particle.motion != Motion::kMoving) return;
    const double moved = glm::distance(particle.position, sweep.start);
    const double hair = 2000 * field.precision();
    if (glm::distance(particle.position, particle.watch.from) > 5 * hair) particle.watch = {};
    if (!touched) return;
    // A sphere that cannot get on must not gather speed.
    if (blocked && moved < 5 * hair) particle.velocity = Vec3(0);
    // A sphere that gravity cannot start would only be lifted and dropped from now on.
    const bool held = sweep.started_still && particle.velocity == Vec3(0) && moved < hair;
    if (held) particle.position = sweep.start;
    if (held || goes_nowhere(particle, sweep.start, time_step)) {
        particle.velocity = Vec3(0);
        particle.motion = Motion::kResting;
    }
}

}  // namespace

void advance(const Field& field, std::span<Particle> particles, const MoveOptions& options) {
    std::vector<Sweep> sweeps;
    sweeps.reserve(particles.size());
    for (Particle& particle : particles) {
        if (particle.motion != Motion::kMoving) continue;
        const bool still = particle.velocity == Vec3(0);
        particle.velocity += options.gravity * options.time_step;
        if (particle.velocity == Vec3(0) && still) particle.motion = Motion::kResting;
        if (glm::length(particle.velocity) > 0)
            sweeps.push_back({&particle, particle.position, particle.velocity, options.time_step, still, {}, {}});
    }
    std::vector<Ray> rays;
    std::vector<Hit> hits;
    for (int round = 0; !sweeps.empty(); ++round) {
        rays.clear();
        for (const Sweep& sweep : sweeps) {
            const double speed = glm::length(sweep.heading);
            rays.push_back(
                {sweep.particle->position, sweep.heading / speed, speed * sweep.time_left, sweep.particle->radius});
        }
        hits.resize(rays.size());
        field.cast(rays, hits);
        std::size_t kept = 0;
        for (std::size_t i = 0; i < rays.size(); ++i) {
            Sweep& sweep = sweeps[i];
            const double travelled = std::min(hits[i].t, rays[i].reach);
            sweep.particle->position += travelled * rays[i].direction;
            if (hits[i].found()) {
                sweep.time_left -= travelled / glm::length(sweep.heading);
                respond(field, sweep, round, options);
            }
            if (hits[i].found() && round + 1 < kMaxSweeps && glm::length(sweep.heading) * sweep.time_left > 0) {
                sweeps[kept++] = sweep;
            } else {
                const bool blocked = hits[i].found() && (round + 1 == kMaxSweeps || sweep.heading == Vec3(0));
                finish_step(field, sweep, round > 0 || hits[i].found(), blocked, options.time_step);
            }
        }
        sweeps.resize(kept);
    }
}

}  // namespace kiln
