#include "bake/surface/cells.h"

#include <cmath>

namespace kiln {
namespace {

// In voxels. Nearer than this, the pieces and so the samples' bits do not depend on the bounds.
constexpr double kVeryFar = 16384;

}  // namespace

Plane halving_plane(const Box& box) {
    const Vec3 size = box.size();
    const int axis = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
    const double step = std::ldexp(1.0, std::ilogb(size[axis]) - 1);
    Plane plane{box.centre(), Vec3(0)};
    plane.point[axis] = std::round(plane.point[axis] / step) * step;
    plane.normal[axis] = 1;
    return plane;
}

std::optional<Plane> cell_plane(const Polygon& polygon, const Box& baked) {
    const Box box = box_of(polygon);
    const double distance = max_component(greater(box.min - baked.max, baked.min - box.max));
    if (max_component(box.size()) <= (distance > kVeryFar ? distance / 4 : kCellSide)) return {};
    return halving_plane(box);
}

void for_each_cell(const Polygon& polygon, const Box& baked, const std::function<void(const Polygon&)>& visit) {
    if (polygon.empty()) return;
    const auto plane = cell_plane(polygon, baked);
    if (!plane) return visit(polygon);
    for (const Plane& side : {*plane, plane->reversed()}) for_each_cell(clip(polygon, side), baked, visit);
}

}  // namespace kiln
