#include <optional>
#include <vector>

#include "core/grid.h"
#include "query/move.h"

namespace kiln {
namespace {

bool is_free(const Field& field, const Vec3& position, double radius) {
    return !field.cast_one({.origin = position, .reach = 0, .radius = radius}).found();
}

/// A centre that is in the open must not leave through a wall.
bool may_move(const Field& field, const Vec3& from, const Vec3& to) {
    const Hit hit = field.cast_one({from, glm::normalize(to - from), glm::distance(from, to)});
    return !hit.found() || hit.t == 0;
}

std::optional<Vec3> follow_normals(const Field& field, Vec3 position, double radius) {
    constexpr int kMaxPushes = 48;
    for (int round = 0; round < kMaxPushes; ++round) {
        const Sample sample = field.sample_at(position);
        const double depth = radius - (sample.distance < 0 ? sample.distance : sample.lower);
        // The margin grows, so that pushes from the two sides of a corner come to an end.
        const double margin = 10 * field.precision() * (1 + round * round);
        const Vec3 next = position + (std::max(depth, 0.0) + margin) * field.normal_at(position);
        if (!may_move(field, position, next)) return {};
        position = next;
        if (is_free(field, position, radius)) return position;
    }
    return {};
}

/// For a sphere in a gap that is too narrow for it, where the normals lead nowhere.
std::optional<Vec3> search_around(const Field& field, const Vec3& position, double radius) {
    const double scale = std::max({radius, field.voxel_size(), 1000 * field.precision()});
    std::optional<Vec3> found;
    for (int ring = 0; ring < 20 && !found; ++ring) {
        const double reach = scale / 4 * std::pow(1.25, ring);
        for_each_index({Index3(-1), Index3(2)}, [&](const Index3& towards) {
            if (found || towards == Index3(0)) return;
            const Vec3 candidate = position + reach * glm::normalize(Vec3(towards));
            if (is_free(field, candidate, radius) && may_move(field, position, candidate)) found = candidate;
        });
    }
    return found;
}

}  // namespace

void recover(const Field& field, std::span<Particle> particles) {
    std::vector<Ray> probes;
    for (const Particle& particle : particles)
        probes.push_back({.origin = particle.position, .reach = 0, .radius = particle.radius});
    std::vector<Hit> hits(probes.size());
    field.cast(probes, hits);
    for (std::size_t i = 0; i < particles.size(); ++i) {
        if (!hits[i].found()) continue;
        Particle& particle = particles[i];
        std::optional<Vec3> free = follow_normals(field, particle.position, particle.radius);
        if (!free) free = search_around(field, particle.position, particle.radius);
        if (free) {
            // A sphere that merely rests on a surface was never inside.
            particle.recovered = glm::distance(*free, particle.position) > 100 * field.precision();
            particle.position = *free;
        } else {
            particle.motion = Motion::kStuck;
            particle.velocity = Vec3(0);
        }
    }
}

}  // namespace kiln
