#include "scene/scene.h"

#include <algorithm>
#include <utility>

#include "scene/shape_source.h"
#include "scene/shapes.h"

namespace kiln {

Scene::Scene(scene::Shape shape, int dimensions, const Box& bounds, Stage stage)
    : shape_(std::move(shape)),
      dimensions_(dimensions),
      has_own_bounds_(!bounds.empty()),
      bounds_(has_own_bounds_ ? bounds : shape_->extent().frame),
      stage_(std::move(stage)) {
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

void Scene::normals(std::span<const Vec3> points, std::span<Vec3f> out) const {
    // Differences are taken in double precision, so the step can be tiny even far from the surface.
    constexpr int kProbes = 6;
    constexpr std::size_t kGroup = scene::kBatch / kProbes;
    const double step = voxel_size() > 0 ? voxel_size() / 2 : precision();
    std::array<Vec3, kGroup * kProbes> probes;
    for (std::size_t first = 0; first < points.size(); first += kGroup) {
        const std::size_t count = std::min(kGroup, points.size() - first);
        for (std::size_t i = 0; i < count * kProbes; ++i) {
            probes[i] = points[first + i / kProbes];
            probes[i][static_cast<int>(i % 3)] += i % kProbes < 3 ? step : -step;
        }
        evaluate(std::span(probes).first(count * kProbes), nullptr, [&](std::size_t, int, const double* values) {
            for (std::size_t i = 0; i < count; ++i, values += kProbes) {
                const Vec3 rise(values[0] - values[3], values[1] - values[4], values[2] - values[5]);
                out[first + i] = glm::length(rise) > 0 ? glm::normalize(rise) : Vec3(0, 1, 0);
            }
        });
    }
}

void Scene::materials(std::span<const Vec3> points, std::span<Material> out) const {
    evaluate(points, out.data(), [](std::size_t, int, const double*) {});
    for (Material& material : out) material.add(kDefaultMaterial, 1 - material.painted);
}

std::unique_ptr<SampleSource> Scene::source(const Grid& grid, bool is_signed) const {
    return scene::make_shape_source(shape_, grid, is_signed);
}

}  // namespace kiln
