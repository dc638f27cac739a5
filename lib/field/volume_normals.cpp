#include "field/volume_normals.h"

#include "field/interpolation.h"
#include "field/stencils.h"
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

/// Fetches the samples of up to `count` stencils, and returns how many the cache had room for.
int fetch_stencils(Cursor& cursor, Stencils& stencils, int count) {
    // All bricks are found before any is read, so that the waits for memory overlap.
    std::array<BrickCube, Stencils::kLanes> cubes;
    const bool bricks = cursor.volume().banded() && cursor.in_grid(cursor.volume().first, 3);
    int found = 0;
    for (; found < count && (found == 0 || !cursor.wants_checkpoint()); ++found) {
        const Cell first(stencils.first[0][found], stencils.first[1][found], stencils.first[2][found]);
        if (bricks) {
            cubes[found] = cursor.find_bricks(first, 3);
            cubes[found].prefetch();
        } else {
            cursor.gather<3, Stencils::kLanes>(first, &stencils.values[0][found]);
        }
    }
    for (int lane = 0; bricks && lane < found; ++lane) cubes[lane].copy<3, Stencils::kLanes>(&stencils.values[0][lane]);
    return found;
}

[[gnu::noinline]] Vec3f mended_normal(Cursor& cursor, const Vec3& point, Vec3f normal) {
    cursor.checkpoint();
    const Place place = locate(cursor.volume(), point);
    if (normal == Vec3f(0)) normal = fallback_normal(cursor, place);
    return place.outside ? normal_outside(cursor, point, place, normal) : normal;
}

}  // namespace

void volume_normals(Cursor& cursor, std::span<const Vec3> points, std::span<Vec3f> out, std::span<Sample> samples) {
    const Volume& volume = cursor.volume();
    Stencils stencils{};
    for (std::size_t next = 0; next < points.size();) {
        cursor.checkpoint();
        const int most = static_cast<int>(std::min<std::size_t>(Stencils::kLanes, points.size() - next));
        place_stencils(volume, points.subspan(next, most), stencils);
        const int count = fetch_stencils(cursor, stencils, most);
        read_stencils(volume, stencils, count);
        for (int lane = 0; lane < count; ++lane, ++next) {
            const Vec3f normal(stencils.normal[0][lane], stencils.normal[1][lane], stencils.normal[2][lane]);
            const bool at_edge = stencils.at_edge[lane] != 0;
            out[next] = normal;
            if (at_edge || glm::dot(normal, normal) == 0) out[next] = mended_normal(cursor, points[next], normal);
            if (samples.empty()) continue;
            if (at_edge || volume.tricubic || std::isnan(stencils.distance[lane])) {
                cursor.checkpoint();
                samples[next] = sample_volume(cursor, points[next]);
            } else {
                samples[next] = exact_sample(stencils.distance[lane]);
            }
        }
    }
}

}  // namespace kiln
