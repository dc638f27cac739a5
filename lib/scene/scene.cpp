#include "scene/scene.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "scene/shape_source.h"
#include "scene/shapes.h"

namespace kiln {

Scene::Scene(scene::Shape shape, int dimensions, const Box& bounds, Stage stage, double texel_size)
    : shape_(std::move(shape)),
      dimensions_(dimensions),
      has_own_bounds_(!bounds.empty()),
      bounds_(has_own_bounds_ ? bounds : shape_->extent().frame),
      stage_(std::move(stage)),
      texel_size_(texel_size) {
    const Vec3 middle = bounds_.empty() ? shape_->extent().reach.closest(Vec3(0)) : bounds_.centre();
    if (bounds_.empty() || max_component(bounds_.size()) == 0) bounds_ = Box{middle, middle}.grown(1);
    if (dimensions_ == 2) bounds_.min.z = bounds_.max.z = 0;
}

template <class Take>
void Scene::evaluate(std::span<const Vec3> points, Material* materials, Take&& take) const {
    scene::Scratch scratch;
    const scene::PointBuffer batch = scratch.points();
    const scene::Answers answers{scratch.numbers(), materials};
    for (std::size_t first = 0; first < points.size(); first += scene::kBatch) {
        const int count = static_cast<int>(std::min<std::size_t>(scene::kBatch, points.size() - first));
        for (int i = 0; i < count; ++i) batch.set(i, points[first + i]);
        shape_->evaluate({batch.x, batch.y, dimensions_ == 2 ? scene::zeros() : batch.z, count},
                         {answers.distance, materials == nullptr ? nullptr : materials + first});
        take(first, count, answers.distance);
    }
}

void Scene::sample(std::span<const Vec3> points, std::span<Sample> out) const {
    evaluate(points, nullptr, [&](std::size_t first, int count, const double* distances) {
        for (int i = 0; i < count; ++i) {
            const float distance = scene::stored_value(distances[i]);
            out[first + i] = {distance, distance, distance, false};
        }
    });
}

void Scene::differences(std::span<const Vec3> points, std::span<const double> steps, std::span<Vec3f> out) const {
    // In double precision, so that the step can be tiny even far from the surface.
    constexpr int kProbes = 6;
    constexpr std::size_t kGroup = scene::kBatch / kProbes;
    std::array<Vec3, kGroup * kProbes> probes;
    for (std::size_t first = 0; first < points.size(); first += kGroup) {
        const std::size_t count = std::min(kGroup, points.size() - first);
        for (std::size_t i = 0; i < count; ++i)
            for (int axis = 0; axis < 3; ++axis) {
                Vec3 step(0);
                step[axis] = steps[first + i];
                probes[i * kProbes + axis] = points[first + i] + step;
                probes[i * kProbes + axis + 3] = points[first + i] - step;
            }
        evaluate(std::span(probes).first(count * kProbes), nullptr, [&](std::size_t, int, const double* values) {
            for (std::size_t i = 0; i < count; ++i, values += kProbes) {
                Vec3 rise(values[0] - values[3], values[1] - values[4], values[2] - values[5]);
                // Midway between two surfaces the differences cancel; either side will do.
                if (!(glm::length(rise) > 0))
                    rise = Vec3(0), rise[static_cast<int>(std::max_element(values, values + 3) - values)] = 1;
                out[first + i] = glm::normalize(rise);
            }
        });
    }
}

void Scene::normals(std::span<const Vec3> points, std::span<Vec3f> out) const {
    const double least_step = precision();
    std::vector<double> steps(points.size(), least_step);
    if (voxel_size() == 0) return differences(points, steps, out);

    // A volume's slope jumps from cell to cell, so its step is about a voxel. On the surface that would reach through
    // a thin wall, so the point first moves out along the slope of its own cell.
    std::vector<Material> nearest(points.size());
    std::vector<double> lifts(points.size());
    evaluate(points, nearest.data(), [&](std::size_t first, int count, const double* distances) {
        for (std::size_t i = first; i < first + count; ++i) {
            const double distance = distances[i - first];
            steps[i] = std::max(least_step, nearest[i].voxel_size / 64.0);
            lifts[i] =
                std::max(0.0, std::min(0.7 * nearest[i].voxel_size - distance, 0.7 * nearest[i].voxel_size + distance));
        }
    });
    differences(points, steps, out);
    std::vector<Vec3> lifted(points.size());
    for (std::size_t i = 0; i < points.size(); ++i) {
        lifted[i] = points[i] + lifts[i] * Vec3(out[i]);
        steps[i] = std::max(least_step, 0.7 * nearest[i].voxel_size);
    }
    differences(lifted, steps, out);
}

void Scene::materials(std::span<const Vec3> points, std::span<Material> out) const {
    evaluate(points, out.data(), [](std::size_t, int, const double*) {});
    for (Material& material : out) material.add(kDefaultMaterial, 1 - material.painted);
}

std::unique_ptr<SampleSource> Scene::source(const Grid& grid, bool is_signed, std::uint64_t hash) const {
    return scene::make_shape_source(shape_, grid, is_signed, hash);
}

}  // namespace kiln
