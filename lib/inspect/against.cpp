#include "inspect/against.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

#include "core/buckets.h"
#include "inspect/mesh_probe.h"

namespace kiln {
namespace {

constexpr int kRays = 24;
/// Triangles to sum in all, when confirming wrong signs by the winding number.
constexpr std::size_t kWindingBudget = 40'000'000;

struct Checked {
    Index3 sample;
    float value = 0;
    double distance = 0;
    double error = 0;
    std::uint32_t face = 0;
    bool is_buried = false;
    bool is_judged = false;
    bool rays_disagree = false;
};

/// Samples near faces, with some for each object however small, and samples anywhere.
std::vector<Index3> choose_samples(const Lattice& lattice, const Level& level, std::size_t count) {
    std::vector<SurfacePoint> points = spread_over(level.mesh, count / 2);
    for (const LevelObject& object : level.objects) {
        for (std::size_t i = 0; i < object.face_count; i += 1 + object.face_count / 8) {
            const auto face = static_cast<std::uint32_t>(object.first_face + i);
            points.push_back({centroid_of(level.mesh.corners(level.mesh.faces[face])), face});
        }
    }
    std::mt19937_64 random(1);
    const auto any_of = [&](const IndexBox& box) { return box.at(static_cast<std::int64_t>(random() % box.count())); };
    std::vector<Index3> samples;
    for (const SurfacePoint& point : points) {
        // Some come close enough to feel a small change, and some lie deep enough to have their sign judged.
        const double reach = (samples.size() % 2 == 0 ? 1.5 : 5) * lattice.voxel_size();
        const IndexBox near =
            lattice.samples_in(Box{point.position, point.position}.grown(reach)).clipped(lattice.samples());
        if (!near.empty()) samples.push_back(any_of(near));
    }
    for (std::size_t i = count / 2; i < count; ++i) samples.push_back(any_of(lattice.samples()));
    return samples;
}

/// One sample beside the surface from each brick that has any. These find what the level no longer has.
void add_surface_samples(const Block& block, double voxel_size, std::vector<Checked>& out) {
    const auto near = static_cast<float>(voxel_size);
    const auto is_near = [near](float value) { return std::abs(value) < near; };
    if (std::ranges::none_of(block.values, is_near) || block.is_constant()) return;
    for_each_index(block.box.blocks(kBrickSide), [&](const Index3& brick) {
        const IndexBox box = IndexBox{brick, brick + std::int64_t{1}}.scaled(kBrickSide).clipped(block.box);
        std::array<Index3, kBrickSamples> found;
        std::size_t count = 0;
        for_each_index(box, [&](const Index3& at) {
            if (is_near(block.values[block.box.offset(at)])) found[count++] = at;
        });
        if (count == 0) return;
        const Index3 chosen = found[static_cast<std::uint64_t>(brick.x * 73 + brick.y * 179 + brick.z * 283) % count];
        out.push_back({chosen, block.at(chosen)});
    });
}

std::vector<Checked> read_samples(const Lattice& lattice, std::span<const Index3> samples, const Progress& progress) {
    const IndexBox blocks = lattice.samples().blocks(lattice.block_side());
    const auto block_of = [&](const Index3& at) { return blocks.offset(floor_div(at, lattice.block_side())); };
    const Buckets<Index3> by_block(blocks.count(), samples, block_of);
    return lattice.collect<Checked>(progress, [&](const IndexBox& box, std::vector<Checked>& out) {
        const Block block = lattice.read(box);
        for (const Index3& sample : by_block[block_of(box.begin)]) out.push_back({sample, block.at(sample)});
        add_surface_samples(block, lattice.voxel_size(), out);
    });
}

/// A Fibonacci spiral, taken out of order so that the first rays already point far apart.
Vec3 ray_direction(int ray) {
    const int step = ray * 7 % kRays;
    const double y = 1 - (2 * step + 1.0) / kRays, angle = 0.3 + 2 * std::numbers::pi * std::numbers::phi * step;
    return {std::sqrt(1 - y * y) * std::cos(angle), y, std::sqrt(1 - y * y) * std::sin(angle)};
}

/// Whether every ray from `point` meets the back of a face (for `solid`), or else a front or the sky.
bool rays_all_say(bool solid, const MeshProbe& probe, const Vec3& point) {
    for (int ray = 0; ray < kRays; ++ray) {
        const Vec3 direction = ray_direction(ray);
        const auto hit = probe.cast(point, direction);
        if ((hit && glm::dot(probe.normal(hit->face), direction) > 0) != solid) return false;
    }
    return true;
}

/// Whether some ray leaves a solid first, or more often than it enters one: props in a hill have pockets between them.
bool may_be_in_solid(const MeshProbe& probe, const Vec3& point) {
    if (!rays_all_say(false, probe, point)) return true;
    for (int ray = 0; ray < kRays; ++ray) {
        const Vec3 direction = ray_direction(ray);
        int exits = 0;
        probe.cast(point, direction, kInfinity, [&](const MeshProbe::Hit& hit) {
            exits += glm::dot(probe.normal(hit.face), direction) > 0 ? 1 : -1;
            return false;
        });
        if (exits > 0) return true;
    }
    return false;
}

void check_sample(const Lattice& lattice, const MeshProbe& probe, bool ignores_buried_faces, Checked& checked) {
    const double voxel = lattice.voxel_size();
    const Vec3 point = lattice.position(checked.sample);
    const SurfacePoint closest = probe.closest(point);
    checked.face = closest.face;
    checked.distance = glm::distance(point, closest.position);
    const double excess = std::abs(checked.value) - std::min<double>(checked.distance, lattice.limit());
    checked.error = std::isnan(excess) ? std::numeric_limits<float>::max() : std::abs(excess);
    if (ignores_buried_faces && checked.value < 0 && excess > 1e-3 * voxel + lattice.info().value_error) {
        // Depth under buried faces is promised only within a voxel. Beyond that, the face must not be in the open.
        const Vec3 in_front = closest.position + 0.02 * voxel * probe.normal(closest.face);
        checked.is_buried = excess <= voxel || may_be_in_solid(probe, in_front);
        if (checked.is_buried) checked.error = 0;
    }
    checked.is_judged = lattice.info().is_signed && checked.distance > 2 * voxel;
    checked.rays_disagree = checked.is_judged && rays_all_say(checked.value >= 0, probe, point);
}

/// A sign is wrong where both the rays and the winding number say so; either alone errs on open levels.
void count_signs(std::span<const Checked> all, bool solid, const Lattice& lattice, const MeshProbe& probe,
                 std::size_t faces, Agreement::Signs& signs) {
    std::vector<Vec3> suspects;
    for (const Checked& checked : all) {
        if (checked.is_judged && (checked.value < 0) == solid && !checked.rays_disagree) ++signs.judged;
        if (checked.rays_disagree && (checked.value < 0) != solid) suspects.push_back(lattice.position(checked.sample));
    }
    if (suspects.empty()) return;
    const std::size_t tried = std::min(suspects.size(), std::max<std::size_t>(kWindingBudget / faces, 16));
    std::atomic<std::size_t> confirmed = 0;
    parallel_each(tried, 1, [&](std::size_t i) {
        const double winding = probe.winding(suspects[i * suspects.size() / tried]);
        if (solid ? winding > 0.75 : winding < 0.25) ++confirmed;
    });
    signs.wrong = confirmed * suspects.size() / tried;
    signs.judged += signs.wrong;
}

}  // namespace

Agreement check_against(const Lattice& lattice, const Level& level, const AgainstOptions& options,
                        const Progress& progress) {
    const MeshProbe probe(level.mesh);
    std::vector<Checked> all = read_samples(lattice, choose_samples(lattice, level, options.samples), progress);
    parallel_each(all.size(), 256,
                  [&](std::size_t i) { check_sample(lattice, probe, options.ignores_buried_faces, all[i]); });

    Agreement result;
    result.samples = all.size();
    result.tolerance = options.tolerance.value_or(1e-3 * lattice.voxel_size() + lattice.info().value_error);
    for (const Checked& checked : all) {
        const double far_allowance = options.tolerance ? 0 : lattice.relative_error() * checked.distance;
        result.over_tolerance += checked.error > result.tolerance + far_allowance ? 1 : 0;
        result.under_buried_faces += checked.is_buried ? 1 : 0;
        result.mean += checked.error / all.size();
        result.rms += checked.error * checked.error / all.size();
    }
    result.rms = std::sqrt(result.rms);
    count_signs(all, false, lattice, probe, level.mesh.faces.size(), result.air);
    count_signs(all, true, lattice, probe, level.mesh.faces.size(), result.solid);

    const Checked worst = std::ranges::max(all, {}, &Checked::error);
    result.largest = worst.error;
    result.largest_at = lattice.position(worst.sample);
    result.largest_near =
        std::ranges::upper_bound(level.objects, worst.face, {}, &LevelObject::first_face) - level.objects.begin() - 1;
    const auto percentile = all.begin() + all.size() * 99 / 100;
    std::ranges::nth_element(all, percentile, {}, &Checked::error);
    result.percentile_99 = percentile->error;
    return result;
}

}  // namespace kiln
