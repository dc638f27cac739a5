// Outside its box, and beyond a narrow band, a volume only bounds the distance, and a bound would print the box or the
// coarse lattice on a blend. So we collect points of the surface, bake the distance to them on further grids, and hold
// that within the volume's bounds, which keeps it continuous with the volume's own values.

#include "scene/volume_shape.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <utility>

#include "bake/mesh_source.h"
#include "core/error.h"
#include "formats/volume_source.h"
#include "scene/surface_points.h"

namespace kiln::scene {
namespace {

/// Steps along the longest side of the grid that fills in a banded volume, and of each grid around a volume.
constexpr int kInnerResolution = 128;
constexpr int kOuterResolution = 64;
/// How far each outer grid reaches beyond the volume, in its longest sides.
constexpr std::array kOuterMargins{0.25, 1.5, 12.0};

Grid grid_around(const Box& box, double voxel_size, int chunk_size) {
    return {voxel_size,
            {Index3(glm::floor(box.min / voxel_size)), Index3(glm::ceil(box.max / voxel_size)) + Index3(1)},
            chunk_size};
}

/// Just within a grid: a point on its far faces would take the sampler's slow path.
Box inner_box(const Field& field) { return field.domain().grown(-field.precision()); }

/// Some points of a batch, each moved into a field's box, and the field's answers there.
struct Lookup {
    void add(int index, const Vec3& point) {
        indices[count] = static_cast<short>(index);
        points[count++] = point;
    }
    void ask(const Field& field) { field.sample(std::span(points).first(count), std::span(samples).first(count)); }

    int count = 0;
    std::array<short, kBatch> indices;
    std::array<Vec3, kBatch> points;
    std::array<Sample, kBatch> samples;
};

/// Baked as it is needed.
std::unique_ptr<Field> distances_to(const Mesh& cloud, const Box& box, double voxel_size) {
    constexpr int kChunkSize = 16;
    const Grid grid = grid_around(box, voxel_size, kChunkSize);
    return make_volume_field(
        volume_of(make_mesh_source(cloud, grid, SignMode::kUnsigned), {.grid = grid, .geometry = box}));
}

/// Interpolation overstates a distance d by up to h^2 / 4d, and the gaps in a cloud by less.
double safe_distance(double distance, double h) { return distance - h * h / (3 * std::max(distance, 1e-30)); }

/// For each point outside `inner`: how much `values` exceed the grid's on that box, fading with the distance from it.
/// Adding this spreads their small disagreement over several voxels, where it would otherwise be a crease.
std::array<float, kBatch> seam_mismatch(const Field& grid, const Box& inner, const Lookup& outside,
                                        const double* values) {
    const double voxel_size = grid.voxel_size();
    const double width = 6 * voxel_size;
    Lookup seam;
    for (int k = 0; k < outside.count; ++k)
        if (inner.distance(outside.points[k]) < width) seam.add(k, inner.closest(outside.points[k]));
    seam.ask(grid);
    std::array<float, kBatch> mismatch{};
    for (int j = 0; j < seam.count; ++j) {
        const short k = seam.indices[j];
        const double baked = std::max(0.0, safe_distance(seam.samples[j].distance, voxel_size));
        const double fade = 1 - glm::smoothstep(0.0, width, inner.distance(outside.points[k]));
        mismatch[k] = static_cast<float>((values[outside.indices[k]] - baked) * fade);
    }
    return mismatch;
}

class Volume final : public Node {
public:
    Volume(std::unique_ptr<Field> field, bool banded)
        : Node({.reach = inner_box(*field),
                .frame = field->surface_bounds(),
                .cost = 32,
                .voxel_size = field->voxel_size()}),
          field_(std::move(field)),
          banded_(banded) {}

    void evaluate(const Points& points, const Answers& out) const override {
        const Box& box = extent().reach;
        Lookup own;
        for (int i = 0; i < points.count; ++i) own.add(i, box.closest(points[i]));
        own.ask(*field_);
        for (int i = 0; i < points.count; ++i)
            out.distance[i] = own.samples[i].distance < 0 ? own.samples[i].upper : own.samples[i].lower;
        if (banded_) fill_in(own, out.distance);

        Lookup outside;
        for (int i = 0; i < points.count; ++i) {
            const Vec3& within = own.points[i];
            out.distance[i] = std::max(out.distance[i], max_component(greater(box.min - within, within - box.max)));
            if (within != points[i]) outside.add(i, points[i]);
        }
        if (outside.count > 0) extend(points, outside, out.distance);
        if (out.material != nullptr)
            std::fill_n(out.material, points.count, Material{.voxel_size = static_cast<float>(extent().voxel_size)});
    }

private:
    /// Improves the values that are estimates.
    void fill_in(const Lookup& own, double* values) const {
        Lookup unsure;
        for (int i = 0; i < own.count; ++i)
            if (own.samples[i].estimate && own.samples[i].lower * own.samples[i].upper > 0)
                unsure.add(i, own.points[i]);
        if (unsure.count == 0 || !prepared().inner) return;
        unsure.ask(*grids_.inner);
        const double voxel_size = grids_.inner->voxel_size();
        for (int k = 0; k < unsure.count; ++k) {
            const Sample& known = own.samples[unsure.indices[k]];
            const double magnitude = std::max(0.0, safe_distance(unsure.samples[k].distance, voxel_size));
            values[unsure.indices[k]] =
                std::clamp<double>(std::copysign(magnitude, known.distance), known.lower, known.upper);
        }
    }

    /// Carries `values` from each box to the next, until it holds the point. At a gap g beyond a box whose nearest
    /// value is f, the distance lies between sqrt(f^2 + g^2) and f + g.
    void extend(const Points& points, Lookup& outside, double* values) const {
        Box inner = extent().reach;
        for (const std::unique_ptr<Field>& grid : prepared().outer) {
            if (outside.count == 0) break;
            const Box box = inner_box(*grid);
            const double voxel_size = grid->voxel_size();
            for (int k = 0; k < outside.count; ++k) outside.points[k] = box.closest(points[outside.indices[k]]);
            outside.ask(*grid);
            const std::array<float, kBatch> mismatch = seam_mismatch(*grid, inner, outside, values);
            for (int k = 0, count = std::exchange(outside.count, 0); k < count; ++k) {
                const short i = outside.indices[k];
                const double gap = inner.distance(outside.points[k]);
                const double baked = safe_distance(outside.samples[k].distance, voxel_size) + mismatch[k];
                values[i] = std::min(std::max(baked, std::sqrt(values[i] * values[i] + gap * gap)), values[i] + gap);
                if (outside.points[k] != points[i]) outside.add(i, points[i]);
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

    struct Grids {
        std::unique_ptr<Field> inner;
        std::vector<std::unique_ptr<Field>> outer;
    };

    const Grids& prepared() const {
        std::call_once(once_, [this] { prepare(); });
        return grids_;
    }

    void prepare() const {
        const Box& box = extent().reach;
        const double side = max_component(box.size());
        const double inner_voxel = std::max(field_->voxel_size(), side / kInnerResolution);
        std::vector<Vec3> points;
        if (banded_) {
            points = surface_points(*field_, inner_voxel);
            if (points.empty()) return;
            grids_.inner = distances_to(cloud_of(points, box.centre(), inner_voxel / 2), box, inner_voxel);
        }
        const std::vector<Vec3> outward = outward_points(*field_, side / kOuterResolution);
        points.insert(points.end(), outward.begin(), outward.end());
        if (points.empty()) return;
        const Mesh cloud = cloud_of(points, box.centre(), side / (2 * kOuterResolution));
        for (const double margin : kOuterMargins)
            grids_.outer.push_back(
                distances_to(cloud, box.grown(side * margin), side * (1 + 2 * margin) / kOuterResolution));
    }

    std::unique_ptr<Field> field_;
    bool banded_;
    mutable std::once_flag once_;
    mutable Grids grids_;
};

}  // namespace

Shape volume(std::unique_ptr<VolumeReader> reader, const VolumeOptions& options) {
    const bool banded = reader->info().band_limit > 0;
    return std::make_shared<Volume>(make_volume_field(std::move(reader), options), banded);
}

Shape baked_mesh(Mesh mesh, int resolution, SignMode sign, const VolumeOptions& options) {
    constexpr int kPadding = 6;
    constexpr int kChunkSize = 32;
    const Box bounds = mesh.bounds();
    const double voxel_size = max_component(bounds.size()) / resolution;
    if (!(voxel_size > 1e-12 * max_component(glm::max(glm::abs(bounds.min), glm::abs(bounds.max)))))
        throw InputError("the mesh has no size at its distance from the origin; move it nearer");
    const Grid grid = grid_around(bounds.grown(kPadding * voxel_size), voxel_size, kChunkSize);
    return volume(volume_of(make_mesh_source(std::move(mesh), grid, sign), {.grid = grid, .geometry = bounds}),
                  options);
}

}  // namespace kiln::scene
