// Outside its box, a volume only bounds the distance: it lies between sqrt(f^2 + g^2) and f + g, where f is the value
// at the nearest point of the box and g the gap to it. Either bound would print the box on a blend. But the surface
// point nearest to an outside point is also nearest to some point of the box. So we collect those "feet", bake the
// distance to them on ever larger and coarser grids, and hold it within the bounds.

#include "scene/volume_shape.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>
#include <tuple>
#include <utility>

#include <tbb/task_arena.h>

#include "bake/mesh_source.h"
#include "core/error.h"
#include "scene/shape_source.h"

namespace kiln::scene {
namespace {

/// Steps along the longest side, for the feet and for each outer grid.
constexpr int kOuterResolution = 64;
/// How far each outer grid reaches beyond the volume, in its longest sides.
constexpr std::array kOuterMargins{0.25, 1.5, 12.0};

double safe_value(const Sample& sample) { return sample.distance < 0 ? sample.upper : sample.lower; }

Grid grid_around(const Box& box, double voxel_size, int chunk_size) {
    return {voxel_size,
            {Index3(glm::floor(box.min / voxel_size)), Index3(glm::ceil(box.max / voxel_size)) + Index3(1)},
            chunk_size};
}

std::vector<Vec3> points_on_faces(const Box& box, double spacing) {
    const Index3 steps = glm::max(Index3(glm::ceil(box.size() / spacing)), Index3(1));
    std::vector<Vec3> points;
    for_each_index({Index3(0), steps + Index3(1)}, [&](const Index3& at) {
        if (glm::any(glm::equal(at, Index3(0))) || glm::any(glm::equal(at, steps)))
            points.push_back(box.closest(box.min + box.size() * Vec3(at) / Vec3(steps)));
    });
    return points;
}

/// Walks each point down to the surface. Empty where the field cannot lead there, as a bare narrow band cannot.
std::vector<Vec3> feet_of(const Field& field, std::vector<Vec3> points) {
    constexpr int kRounds = 8;
    const std::size_t total = points.size();
    std::vector<Vec3> feet;
    std::vector<Sample> samples;
    std::vector<Vec3f> normals;
    for (int round = 0; round < kRounds && !points.empty(); ++round) {
        samples.resize(points.size());
        normals.resize(points.size());
        field.sample(points, samples);
        field.normals(points, normals);
        std::size_t left = 0;
        for (std::size_t i = 0; i < points.size(); ++i) {
            const double distance = samples[i].distance;
            if (round == 0 ? distance <= 0 : std::abs(distance) < field.voxel_size())
                feet.push_back(points[i]);
            else
                points[left++] = points[i] - distance * Vec3(normals[i]);
        }
        points.resize(left);
    }
    return points.size() > total / 4 ? std::vector<Vec3>() : feet;
}

/// The outermost foot in each cell of a lattice, as collapsed triangles.
Mesh cloud_of(const std::vector<Vec3>& feet, const Vec3& centre, double cell_size) {
    std::map<std::tuple<double, double, double>, Vec3> cells;
    for (const Vec3& foot : feet) {
        const Vec3 cell = glm::floor(foot / cell_size);
        Vec3& kept = cells.try_emplace({cell.x, cell.y, cell.z}, foot).first->second;
        if (glm::distance(foot, centre) > glm::distance(kept, centre)) kept = foot;
    }
    Mesh cloud;
    for (const auto& [cell, foot] : cells) {
        const auto index = static_cast<std::uint32_t>(cloud.vertices.size());
        cloud.vertices.push_back(foot);
        cloud.faces.push_back({index, index, index});
    }
    return cloud;
}

/// Just within a grid: a point on its far faces would take the sampler's slow path.
Box inner_box(const Field& field) { return field.domain().grown(-field.precision()); }

class Volume final : public Node {
public:
    explicit Volume(std::unique_ptr<Field> field)
        : Node({.reach = inner_box(*field),
                .frame = field->surface_bounds(),
                .cost = 32,
                .voxel_size = field->voxel_size()}),
          field_(std::move(field)) {}

    void evaluate(const Points& points, const Answers& out) const override {
        const Box& box = extent().reach;
        std::array<Vec3, kBatch> nearest;
        std::array<Sample, kBatch> samples;
        for (int i = 0; i < points.count; ++i) nearest[i] = box.closest(points[i]);
        field_->sample(std::span(nearest).first(points.count), std::span(samples).first(points.count));
        Outside outside;
        for (int i = 0; i < points.count; ++i) {
            const double to_faces = std::min(min_component(nearest[i] - box.min), min_component(box.max - nearest[i]));
            out.distance[i] = std::max(safe_value(samples[i]), -to_faces);
            if (nearest[i] != points[i]) outside.indices[outside.count++] = static_cast<short>(i);
        }
        if (outside.count > 0) extend(points, outside, out.distance);
        if (out.material != nullptr)
            std::fill_n(out.material, points.count, Material{.voxel_size = static_cast<float>(extent().voxel_size)});
    }

private:
    struct Outside {
        std::array<short, kBatch> indices;
        int count = 0;
    };

    /// Carries `values` from each box to the next, until it holds the point.
    void extend(const Points& points, Outside& outside, double* values) const {
        std::call_once(prepared_, [this] { tbb::this_task_arena::isolate([this] { prepare(); }); });
        Box inner = extent().reach;
        std::array<Vec3, kBatch> nearest;
        std::array<Sample, kBatch> samples;
        for (const std::unique_ptr<Field>& grid : outer_grids_) {
            const Box box = inner_box(*grid);
            // Interpolation overstates a distance d by up to h^2 / 4d, and the gaps between the feet by less.
            const double excess = grid->voxel_size() * grid->voxel_size() / 3;
            const int count = std::exchange(outside.count, 0);
            for (int k = 0; k < count; ++k) nearest[k] = box.closest(points[outside.indices[k]]);
            grid->sample(std::span(nearest).first(count), std::span(samples).first(count));
            for (int k = 0; k < count; ++k) {
                const short i = outside.indices[k];
                const double gap = inner.distance(nearest[k]);
                const double baked = samples[k].distance - excess / std::max<double>(samples[k].distance, 1e-30);
                values[i] = std::min(std::max(baked, std::sqrt(values[i] * values[i] + gap * gap)), values[i] + gap);
                if (nearest[k] != points[i]) outside.indices[outside.count++] = i;
            }
            inner = box;
        }
        for (const short i : std::span(outside.indices).first(outside.count)) {
            const double gap = inner.distance(points[i]);
            values[i] = std::sqrt(values[i] * values[i] + gap * gap);
        }
        for (int i = 0; i < points.count; ++i)
            if (const double gap = extent().reach.distance(points[i]); gap > 0) values[i] = std::max(values[i], gap);
    }

    void prepare() const {
        constexpr int kChunkSize = 16;
        const Box& box = extent().reach;
        const double side = max_component(box.size());
        const std::vector<Vec3> feet = feet_of(*field_, points_on_faces(box, side / kOuterResolution));
        if (feet.empty()) return;
        const Mesh cloud = cloud_of(feet, box.centre(), side / (2 * kOuterResolution));
        for (const double margin : kOuterMargins) {
            const double voxel_size = side * (1 + 2 * margin) / kOuterResolution;
            const Grid grid = grid_around(box.grown(side * margin), voxel_size, kChunkSize);

            outer_grids_.push_back(
                make_volume_field(make_source_reader(make_mesh_source(cloud, grid, SignMode::kUnsigned), grid, box)));
        }
    }

    std::unique_ptr<Field> field_;
    mutable std::once_flag prepared_;
    mutable std::vector<std::unique_ptr<Field>> outer_grids_;
};

}  // namespace

Shape volume(std::unique_ptr<Field> field) { return std::make_shared<Volume>(std::move(field)); }

Shape baked_mesh(Mesh mesh, int resolution, SignMode sign, const VolumeOptions& options) {
    constexpr int kPadding = 6;
    constexpr int kChunkSize = 32;
    const Box bounds = mesh.bounds();
    const double voxel_size = max_component(bounds.size()) / resolution;
    if (!(voxel_size > 1e-12 * max_component(glm::max(glm::abs(bounds.min), glm::abs(bounds.max)))))
        throw InputError("the mesh has no size at its distance from the origin; move it nearer");
    const Grid grid = grid_around(bounds.grown(kPadding * voxel_size), voxel_size, kChunkSize);
    return volume(
        make_volume_field(make_source_reader(make_mesh_source(std::move(mesh), grid, sign), grid, bounds), options));
}

}  // namespace kiln::scene
