#include "scene/surface_points.h"

#include <cmath>
#include <map>
#include <tuple>

#include "core/grid.h"

namespace kiln::scene {
namespace {

/// A lattice over a box, both ends included.
struct Net {
    Net(const Box& bounds, double spacing)
        : box(bounds), steps(glm::max(Index3(glm::ceil(box.size() / spacing)), Index3(1))) {}

    Vec3 position(const Index3& at) const { return box.closest(box.min + box.size() * Vec3(at) / Vec3(steps)); }

    Box box;
    Index3 steps;
};

/// Walks each point down to the surface, and appends those that arrive. A point deep in a solid is on a cut face.
void descend(const Field& field, std::vector<Vec3> points, bool keep_solid, std::vector<Vec3>& arrived) {
    constexpr int kRounds = 8;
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
            // One exact step finds a sharp corner better than the interpolated surface does, so it is not corrected.
            if (round == 0 ? keep_solid && distance <= 0 : std::abs(distance) < field.voxel_size())
                arrived.push_back(points[i]);
            else
                points[left++] = points[i] - distance * Vec3(normals[i]);
        }
        points.resize(left);
    }
}

}  // namespace

std::vector<Vec3> outward_points(const Field& field, double spacing) {
    const Net net(field.domain(), spacing);
    std::vector<Vec3> starts;
    for_each_index({Index3(0), net.steps + Index3(1)}, [&](const Index3& at) {
        if (glm::any(glm::equal(at, Index3(0))) || glm::any(glm::equal(at, net.steps)))
            starts.push_back(net.position(at));
    });
    std::vector<Vec3> points;
    descend(field, std::move(starts), true, points);
    return points;
}

std::vector<Vec3> surface_points(const Field& field, double spacing) {
    std::vector<Vec3> points;
    if (spacing > 1.5 * field.distance_limit()) return points;
    const Net net(field.domain(), spacing);
    // Starts up to two voxels out reach the corners.
    const double reach = std::min(std::max(spacing, 2 * field.voxel_size()), 0.9 * field.distance_limit());
    std::vector<Vec3> layer;
    std::vector<Sample> samples;
    for (std::int64_t z = 0; z <= net.steps.z; ++z) {
        layer.clear();
        for_each_index({{0, 0, z}, {net.steps.x + 1, net.steps.y + 1, z + 1}},
                       [&](const Index3& at) { layer.push_back(net.position(at)); });
        samples.resize(layer.size());
        field.sample(layer, samples);
        std::vector<Vec3> starts;
        for (std::size_t i = 0; i < layer.size(); ++i)
            if (samples[i].lower < reach && samples[i].upper > -reach / 2 &&
                std::abs(samples[i].distance) < field.distance_limit())
                starts.push_back(layer[i]);
        descend(field, std::move(starts), false, points);
    }
    return points;
}

Mesh cloud_of(const std::vector<Vec3>& points, const Vec3& centre, double cell_size) {
    std::map<std::tuple<double, double, double>, Vec3> cells;
    for (const Vec3& point : points) {
        const Vec3 cell = glm::floor(point / cell_size);
        Vec3& kept = cells.try_emplace({cell.x, cell.y, cell.z}, point).first->second;
        if (glm::distance(point, centre) > glm::distance(kept, centre)) kept = point;
    }
    Mesh cloud;
    for (const auto& [cell, point] : cells) {
        const auto index = static_cast<std::uint32_t>(cloud.vertices.size());
        cloud.vertices.push_back(point);
        cloud.faces.push_back({index, index, index});
    }
    return cloud;
}

}  // namespace kiln::scene
