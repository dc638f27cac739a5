#include "render/survey.h"

#include <algorithm>
#include <bit>

#include "core/parallel.h"

namespace kiln::render {
namespace {

constexpr double kCells = 250'000;
constexpr double kMostAlongSide = 256;
/// A level is indoors when a cut would open this share of its plan.
constexpr double kIndoorShare = 0.1;

double cell_side(const Box& bounds) {
    const double least = max_component(bounds.size()) / kMostAlongSide;
    const Vec3 size = bounds.size() + 2 * least;
    return std::max(least, std::cbrt(size.x * size.y * size.z / kCells));
}

bool is_indoors(std::uint8_t blocked) {
    constexpr unsigned kFloorAndCeiling = 0b001100;
    return (blocked & kFloorAndCeiling) == kFloorAndCeiling && std::popcount(blocked) >= 5;
}

}  // namespace

Survey::Survey(const Field& field, const Box& bounds)
    : bounds_(bounds),
      side_(cell_side(bounds)),
      cells_{Index3(0), Index3(glm::ceil(bounds.size() / side_)) + Index3(1)},
      origin_(bounds.centre() - 0.5 * side_ * Vec3(cells_.end - Index3(1))),
      solid_(cells_.count()) {
    parallel_each(cells_.end.z, 1, [&](std::int64_t z) {
        const IndexBox layer{{0, 0, z}, {cells_.end.x, cells_.end.y, z + 1}};
        std::vector<Vec3> points;
        for_each_index(layer, [&](const Index3& cell) { points.push_back(position(cell)); });
        std::vector<Sample> samples(points.size());
        field.sample(points, samples);
        // A wall between two neighbours is within half a side of one of them.
        std::ranges::transform(samples, &solid_[cells_.offset(layer.begin)], [&](const Sample& sample) {
            return sample.distance < std::min(0.55 * side_, 0.9 * field.distance_limit());
        });
    });
}

std::vector<std::uint8_t> Survey::blocked_directions() const {
    std::vector<std::uint8_t> blocked(solid_.size());
    for (int axis = 0; axis < 3; ++axis) {
        Index3 step(0);
        step[axis] = 1;
        const std::int64_t stride = cells_.offset(step);
        const std::int64_t length = cells_.end[axis];
        IndexBox starts = cells_;
        starts.end[axis] = 1;
        for_each_index(starts, [&](const Index3& start) {
            for (const int backwards : {0, 1}) {
                std::uint8_t met = 0;
                for (std::int64_t i = 0; i < length; ++i) {
                    const std::int64_t at = cells_.offset(start) + stride * (backwards == 1 ? length - 1 - i : i);
                    met |= solid_[at];
                    if (solid_[at] == 0) blocked[at] |= met << (2 * axis + backwards);
                }
            }
        });
    }
    return blocked;
}

bool Survey::is_in_room(const Index3& cell, const std::vector<std::uint8_t>& blocked) const {
    constexpr int kReach = 4;
    if (!is_indoors(blocked[cells_.offset(cell)])) return false;
    // Among scattered objects a cell can be blocked on all sides by chance, but its neighbours are not.
    for (const Index3& step : {Index3(1, 0, 0), Index3(-1, 0, 0), Index3(0, 0, 1), Index3(0, 0, -1)}) {
        Index3 next = cell + step;
        for (int i = 0; i < kReach && cells_.contains(next) && solid_[cells_.offset(next)] == 0; ++i, next += step)
            if (!is_indoors(blocked[cells_.offset(next)])) return false;
    }
    return true;
}

std::optional<double> Survey::cutaway_height(bool always) const {
    const std::vector<std::uint8_t> blocked = blocked_directions();
    // For each height, the columns in which a cut there opens a room.
    std::vector<std::int64_t> opened(cells_.end.y);
    std::int64_t plan = 0;
    for_each_index({Index3(0), {cells_.end.x, 1, cells_.end.z}}, [&](Index3 cell) {
        bool built = false;
        for (; cell.y < cells_.end.y; ++cell.y) {
            built |= solid_[cells_.offset(cell)] != 0;
            opened[cell.y] += is_in_room(cell, blocked) ? 1 : 0;
        }
        plan += built ? 1 : 0;
    });
    const auto best = std::ranges::max_element(opened);
    if (*best == 0) return always ? std::optional(bounds_.centre().y) : std::nullopt;
    if (!always && static_cast<double>(*best) < kIndoorShare * static_cast<double>(plan)) return {};
    // Among the heights that do nearly as well, a high one leaves the furniture whole.
    const auto worse = [&](std::int64_t count) { return 10 * count < 8 * *best; };
    const auto lowest = std::find_if(std::make_reverse_iterator(best), opened.rend(), worse).base() - opened.begin();
    const auto highest = std::find_if(best, opened.end(), worse) - opened.begin() - 1;
    return origin_.y + side_ * std::lerp(static_cast<double>(lowest), static_cast<double>(highest), 0.65);
}

std::vector<Vec3> Survey::outline(const std::optional<Clip>& clip) const {
    std::vector<Vec3> points;
    for_each_index({Index3(0), {cells_.end.x, 1, cells_.end.z}}, [&](Index3 cell) {
        Box column;
        for (; cell.y < cells_.end.y; ++cell.y)
            if (solid_[cells_.offset(cell)] != 0 && (!clip || clip->distance(position(cell)) < side_))
                column.add(position(cell));
        if (!column.empty()) points.insert(points.end(), {column.min, column.max});
    });
    if (points.size() >= 8) return points;
    for_each_index({Index3(0), Index3(2)},
                   [&](const Index3& corner) { points.push_back(bounds_.min + bounds_.size() * Vec3(corner)); });
    return points;
}

double lowest_height(const Field& field) {
    constexpr int kSide = 96;
    constexpr int kRounds = 12;
    const Box bounds = field.surface_bounds();
    double height = bounds.min.y;
    if (dynamic_cast<const Scene*>(&field) == nullptr) return height;
    // A net of points rises by the least of their distances, less what could pass between them.
    const Vec3 mesh = bounds.size() * Vec3(1, 0, 1) / double{kSide};
    std::vector<Vec3> net;
    for_each_index({Index3(0), {kSide + 1, 1, kSide + 1}},
                   [&](const Index3& at) { net.push_back(bounds.min + mesh * Vec3(at)); });
    std::vector<Sample> samples(net.size());
    for (int round = 0; round < kRounds; ++round) {
        for (Vec3& point : net) point.y = height;
        field.sample(net, samples);
        const double least = std::ranges::min(samples, {}, &Sample::distance).distance;
        if (least <= glm::length(mesh) / 2) break;
        height += std::sqrt(least * least - glm::dot(mesh, mesh) / 4);
    }
    return std::min(height, bounds.max.y);
}

}  // namespace kiln::render
