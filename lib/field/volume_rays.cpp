#include "field/volume_rays.h"

#include "field/cell_crossing.h"
#include "field/crossing.h"
#include "field/interpolation.h"
#include "field/volume_distance.h"

namespace kiln {
namespace {

// All in voxels. The back of a sheet lies up to this much nearer than a magnitude says: a cell's diagonal, twice.
constexpr double kSheetMargin = 3.5;
// Cubic weights lower a value by less than this.
constexpr double kTricubicDip = 0.3;
// Moves a point on the face of a cell into the next one.
constexpr double kNudge = 1e-7;

/// A ray on the lattice, between `enter` and `leave`.
struct Line {
    Line(const Volume& volume, const Ray& ray, const Box& box)
        : origin(volume.to_lattice(ray.origin)), direction(ray.direction), leave(ray.reach * volume.per_voxel) {
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; ++axis) {
            // An axis that the ray does not move along has its next face endlessly far ahead.
            const bool still = std::abs(direction[axis]) < 1e-12;
            if (still) direction[axis] = 0;
            inverse[axis] = still ? 1e200 : 1 / direction[axis];
            ahead[axis] = direction[axis] >= 0 ? 1 : 0;
            const double low = (box.min[axis] - kNudge - origin[axis]) * inverse[axis];
            const double high = (box.max[axis] + kNudge - origin[axis]) * inverse[axis];
            enter = std::max(enter, std::min(low, high));
            leave = std::min(leave, std::max(low, high));
        }
        // Counting from where the ray enters keeps the nudges meaningful for one that comes from afar.
        origin += enter * direction;
        leave -= enter;
    }

    bool misses() const { return !(leave >= 0) || !std::isfinite(origin.x + origin.y + origin.z + leave); }
    Vec3 at(double t) const { return origin + t * direction; }

    /// When the ray leaves each slab of the cube with `side` cells that starts at `corner`.
    Vec3 exits(const Cell& corner, int side) const { return (Vec3(corner + ahead * side) - origin) * inverse; }

    Vec3 origin;
    Vec3 direction;
    Vec3 inverse{0};
    Cell ahead{0};
    double enter = 0;
    double leave;
};

Cell cell_at(const Volume& volume, const Vec3& position) { return clamped(Cell(position), volume.first, volume.last); }

/// Finds out whether a brick has cells in which a ray could stop, or else how far the nearest such cell is.
std::uint16_t survey_brick(Cursor& cursor, const Cell& brick, BrickMap::Marks& marks) {
    const Volume& volume = cursor.volume();
    const Cell corner = brick * kBrickSide;
    const auto level = static_cast<float>(volume.skin + volume.voxel * (volume.tricubic ? kTricubicDip : 1e-5));
    bool clear = cursor.beyond_band(brick) && level < volume.clamp;
    double clearance = 0;
    if (clear ? volume.info.has_coarse : !volume.banded()) {
        Cube<2> corners;
        for (int i = 0; i < 8; ++i)
            corners[i] =
                clear ? cursor.coarse_at(brick + corner_of(i)) : cursor.fine_at(corner + corner_of(i) * kBrickSide);
        clearance = cube_clearance(corners, kBrickSide * volume.voxel) * volume.per_voxel - kSheetMargin;
        clear = clear || clearance > 0;
    }
    if (clear) return BrickMap::kClear + static_cast<std::uint16_t>(std::clamp(clearance, 0.0, 60000.0));

    constexpr int kSide = kBrickSide + 1;
    const Cube<kSide> values = cursor.cube<kSide>(corner);
    std::array<std::uint64_t, kSide> layers{};
    for (int z = 0; z < kSide; ++z)
        for (int y = 0; y < kSide; ++y) {
            std::uint64_t row = 0;
#pragma GCC unroll 9
            for (int x = 0; x < kSide; ++x) row |= std::uint64_t{values[x + kSide * (y + kSide * z)] <= level} << x;
            row = (row | row >> 1) & 0xFF;
            if (y < kBrickSide) layers[z] |= row << 8 * y;
            if (y > 0) layers[z] |= row << 8 * (y - 1);
        }
    for (int z = 0; z < kBrickSide; ++z) marks[z].store(layers[z] | layers[z + 1], std::memory_order_relaxed);
    return layers == decltype(layers){} ? BrickMap::kClear : BrickMap::kMarked;
}

/// Walks the marked cells of one brick, from `t` in `cell` to `end`.
std::optional<double> cross_brick(Cursor& cursor, const Line& line, const BrickMap::Marks& marks, Cell cell, double t,
                                  double end) {
    const Vec3 period = glm::abs(line.inverse);
    const Cell step = 2 * line.ahead - 1;
    Vec3 exits = line.exits(cell, 1);
    for (;;) {
        const double exit = std::min(std::min(exits.x, exits.y), exits.z);
        if ((marks[cell.z & 7].load(std::memory_order_relaxed) >> ((cell.x & 7) + 8 * (cell.y & 7)) & 1) != 0) {
            const CellSegment segment{cell, line.at(t) - Vec3(cell), line.direction, std::min(exit, end) - t};
            if (const auto found = cross_cell(cursor, segment, cursor.volume().skin)) return t + *found;
        }
        if (exit >= end - kNudge) return {};
        t = exit;
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; ++axis) {
            const int crossed = exits[axis] == exit ? 1 : 0;
            cell[axis] += crossed * step[axis];
            exits[axis] += crossed * period[axis];
        }
    }
}

/// A ray without a radius: from brick to brick, leaping over those that are known to be clear.
Hit cast_line(Cursor& cursor, const Ray& ray) {
    const Volume& volume = cursor.volume();
    const Line line(volume, ray, volume.lattice_box);
    Hit hit;
    if (line.misses()) return hit;
    double walked = 0;  // The end of the last brick. Beyond it the ray may have leapt.
    double no_leaps_until = 0;
    for (double t = 0; t <= line.leave; ++hit.steps) {
        cursor.checkpoint();
        const Cell cell = cell_at(volume, line.at(t + kNudge));
        const Cell brick = cell >> 3;
        const BrickMap& map = cursor.brick_map(brick);
        const int slot = (brick.x & 7) + 8 * (brick.y & 7) + 64 * (brick.z & 7);
        std::uint16_t state = map.states[slot].load(std::memory_order_acquire);
        if (state == BrickMap::kUnknown) [[unlikely]] {
            state = survey_brick(cursor, brick, map.marks[slot]);
            map.states[slot].store(state, std::memory_order_release);
        }
        const double exit = std::max(min_component(line.exits(brick * kBrickSide, kBrickSide)), t + kNudge);
        if (state != BrickMap::kMarked) {
            walked = exit;
            t = exit + (exit > no_leaps_until ? state - BrickMap::kClear : 0);
            if (walked < line.leave) t = std::min(t, line.leave);
        } else if (const auto found = cross_brick(cursor, line, map.marks[slot], cell, t, std::min(exit, line.leave));
                   !found) {
            t = walked = exit;
        } else if (*found == t && t > walked) {
            // The leap crossed the opening of a mesh, where the sign changes far from any triangle.
            no_leaps_until = t + kBrickSide;
            t = walked;
        } else {
            hit.t = (line.enter + *found) * volume.voxel;
            break;
        }
    }
    return hit;
}

/// A sphere: sphere tracing where it is far from contact, and cell by cell where it is near.
Hit cast_sphere(Cursor& cursor, const Ray& ray) {
    const Volume& volume = cursor.volume();
    const double radius = ray.radius * volume.per_voxel;
    const Line line(volume, ray, volume.lattice_box.grown(radius));
    Hit hit;
    if (line.misses()) return hit;
    // A larger sphere makes contact among estimates, and cannot slip through a wall between two short steps.
    const bool cells_decide = radius < 1 || ray.radius + std::numbers::sqrt3 * volume.voxel < volume.clamp;
    const auto gap_at = [&](double t) {
        return baked_clearance(cursor, volume.origin + line.at(t) * volume.voxel) * volume.per_voxel - radius;
    };
    std::optional<double> contact;
    double clear = 0;  // The last point sampled before `t`, unless the way from it was solved exactly.
    for (double t = 0; !contact; ++hit.steps) {
        cursor.checkpoint();
        const double gap = gap_at(t);
        const Vec3 position = line.at(t + kNudge);
        if (gap <= 0 && t > clear) {
            contact = find_crossing(clear, t, 1e-5, gap_at);
        } else if (gap < kSheetMargin + 1 && cells_decide && volume.lattice_box.contains(position)) {
            const Cell cell = cell_at(volume, position);
            const double exit = std::min(std::max(min_component(line.exits(cell, 1)), t + kNudge), line.leave);
            if (const auto found =
                    cross_cell(cursor, {cell, line.at(t) - Vec3(cell), line.direction, exit - t}, ray.radius))
                contact = t + *found;
            if (exit >= line.leave) break;
            t = clear = exit;
        } else if (gap <= 0) {
            contact = t;
        } else if (t >= line.leave) {
            break;
        } else {
            clear = t;
            const double least = std::clamp(radius / 8, 0.01, std::max(0.25, radius / 32));
            t = std::min(t + std::max({gap - kSheetMargin, gap / 4, least}), line.leave);
        }
    }
    if (contact) hit.t = (line.enter + *contact) * volume.voxel;
    return hit;
}

}  // namespace

Hit cast_in_volume(Cursor& cursor, const Ray& ray) {
    return ray.radius > cursor.volume().skin ? cast_sphere(cursor, ray) : cast_line(cursor, ray);
}

}  // namespace kiln
