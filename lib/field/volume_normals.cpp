#include "field/volume_normals.h"

#include "field/interpolation.h"
#include "field/stencil_gradient.h"
#include "field/volume_distance.h"

namespace kiln {
namespace {

/// The direction in which the unsigned coarse field grows. Its nodes may lie across a surface from the place.
Vec3f coarse_slope(Cursor& cursor, const Place& place) {
    const auto side = static_cast<float>(kCoarseStride * cursor.volume().voxel);
    const Cell node = place.cell >> 3;
    const Cube<4> nodes = cursor.coarse_cube<4>(node - 1);
    const Vec3f within = (Vec3f(place.cell & 7) + place.within) / float{kCoarseStride};
    const Cell first = cursor.volume().first >> 3;
    const Cell last = (cursor.volume().last + 7) >> 3;
    Vec3f total(0);
    for (int i = 0; i < 8; ++i) {
        const Cell corner = corner_of(i);
        const int at = 21 + corner.x + 4 * corner.y + 16 * corner.z;
        Vec3f slope;
        for (int axis = 0; axis < 3; ++axis) {
            const float before = nodes[at - (1 << 2 * axis)];
            const float after = nodes[at + (1 << 2 * axis)];
            // No surface passes between two nodes whose distances add up to more than their spacing.
            bool use_before = before + nodes[at] > 1.01F * side || before > after;
            bool use_after = after + nodes[at] > 1.01F * side || before <= after;
            if (node[axis] + corner[axis] <= first[axis]) use_before = !(use_after = true);
            if (node[axis] + corner[axis] >= last[axis]) use_after = !(use_before = true);
            slope[axis] = ((use_after ? after : nodes[at]) - (use_before ? before : nodes[at])) /
                          (use_before && use_after ? 2 * side : side);
        }
        const Vec3f weights = 1.0F - glm::abs(within - Vec3f(corner));
        const float predicted = nodes[at] + side * glm::dot(slope, within - Vec3f(corner));
        total += std::copysign(weights.x * weights.y * weights.z, predicted) * slope;
    }
    return total;
}

/// For a place whose samples give no direction: beyond the band, or midway between two surfaces.
Vec3f fallback_normal(Cursor& cursor, const Place& place) {
    const Volume& volume = cursor.volume();
    const float here = cursor.fine_at(place.cell);
    if (volume.info.has_coarse && std::abs(here) >= volume.clamp) {
        const Vec3f slope = coarse_slope(cursor, place);
        if (glm::length(slope) > 1e-3F) return glm::normalize(slope) * std::copysign(1.0F, here);
    }
    // Any of the nearest surfaces will do: take the steepest way to a neighbour.
    const bool far = volume.info.has_coarse && std::abs(here) >= volume.clamp;
    const auto value = [&](const Cell& step) {
        return far ? std::copysign(cursor.coarse_at(((place.cell + 4) >> 3) + step), here)
                   : cursor.fine_at(place.cell + Cell(place.within + 0.5F) + step);
    };
    Vec3f normal(0, 1, 0);
    float steepest = 0;
    for (const Cell step :
         {Cell(0, 1, 0), Cell(0, -1, 0), Cell(1, 0, 0), Cell(-1, 0, 0), Cell(0, 0, 1), Cell(0, 0, -1)}) {
        const float change = value(step) - value(Cell(0));
        if (std::abs(change) <= steepest) continue;
        steepest = std::abs(change);
        normal = Vec3f(change > 0 ? step : -step);
    }
    return normal;
}

/// Points away from the surface that is nearest to the edge of the bounds.
Vec3f normal_outside(Cursor& cursor, const Vec3& point, const Place& place, const Vec3f& at_edge) {
    const double inner = std::max(0.0F, sample_within(cursor, place).distance);
    const Volume& volume = cursor.volume();
    const Vec3 surface = volume.geometry.closest(volume.bounds.closest(point) - inner * Vec3(at_edge));
    const Vec3 away = point - surface;
    const double largest = max_component(glm::abs(away));
    return largest > 0 ? Vec3f(glm::normalize(away / largest)) : at_edge;
}

}  // namespace

void volume_normals(Cursor& cursor, std::span<const Vec3> points, std::span<Vec3f> out) {
    const Volume& volume = cursor.volume();
    const StencilScale scale{static_cast<float>(volume.per_voxel), volume.clamp,
                             static_cast<float>(volume.info.value_error)};
    // At the edge of the grid the stencil moves inwards.
    const Cell lowest = glm::min(volume.first + 1, volume.last);
    const Cell highest = glm::max(volume.last - 1, lowest);
    Stencils stencils{};
    std::array<Place, Stencils::kLanes> places;
    std::array<BrickCube, Stencils::kLanes> cubes;
    int count = 0;
    for (std::size_t first = 0; first < points.size(); first += count) {
        // All bricks are found before any is read, so that the waits for memory overlap.
        cursor.checkpoint();
        const int most = static_cast<int>(std::min<std::size_t>(Stencils::kLanes, points.size() - first));
        for (count = 0; count < most && (count == 0 || !cursor.wants_checkpoint()); ++count) {
            const int lane = count;
            const Place& place = places[lane] = locate(volume, points[first + lane]);
            const Cell middle = clamped(place.cell + Cell(place.within + 0.5F), lowest, highest);
            const Vec3f offset = Vec3f(place.cell - middle) + place.within;
            for (int axis = 0; axis < 3; ++axis) stencils.offset[axis][lane] = offset[axis];
            if (volume.banded() && cursor.in_grid(middle - 1, 3)) {
                cubes[lane] = cursor.find_bricks(middle - 1, 3);
                cubes[lane].prefetch();
            } else {
                cubes[lane].bricks[0] = nullptr;
                cursor.gather<3, Stencils::kLanes>(middle - 1, &stencils.values[0][lane]);
            }
        }
        for (int lane = 0; lane < count; ++lane)
            if (cubes[lane].bricks[0] != nullptr) cubes[lane].copy<3, Stencils::kLanes>(&stencils.values[0][lane]);
        stencil_normals(stencils, count, scale);
        for (int lane = 0; lane < count; ++lane) {
            Vec3f normal(stencils.normal[0][lane], stencils.normal[1][lane], stencils.normal[2][lane]);
            if (glm::dot(normal, normal) == 0 || places[lane].outside) [[unlikely]] {
                cursor.checkpoint();
                if (normal == Vec3f(0)) normal = fallback_normal(cursor, places[lane]);
                if (places[lane].outside) normal = normal_outside(cursor, points[first + lane], places[lane], normal);
            }
            out[first + lane] = normal;
        }
    }
}

}  // namespace kiln
