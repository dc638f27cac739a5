#include "bake/surface/polygon.h"

namespace kiln {

Polygon clip(const Polygon& polygon, const Plane& plane) {
    Polygon kept;
    if (polygon.empty()) return kept;
    kept.reserve(polygon.size() + 1);
    const Vec3* from = &polygon.back();
    double from_height = plane.height_of(*from);
    for (const Vec3& to : polygon) {
        const double to_height = plane.height_of(to);
        if (from_height * to_height < 0)
            kept.push_back(*from + (to - *from) * (from_height / (from_height - to_height)));
        if (to_height <= 0) kept.push_back(to);
        from = &to, from_height = to_height;
    }
    if (kept.size() < 3) kept.clear();
    return kept;
}

Box box_of(const Polygon& polygon) {
    Box box;
    for (const Vec3& corner : polygon) box.add(corner);
    return box;
}

double area_of(const Polygon& polygon) {
    Vec3 sum(0);
    for (std::size_t i = 2; i < polygon.size(); ++i) sum += area_vector_of({polygon[0], polygon[i - 1], polygon[i]});
    return glm::length(sum);
}

Vec3 middle_of(const Polygon& polygon) {
    Vec3 sum(0);
    for (const Vec3& corner : polygon) sum += corner - polygon[0];
    return polygon[0] + sum / static_cast<double>(polygon.size());
}

}  // namespace kiln
