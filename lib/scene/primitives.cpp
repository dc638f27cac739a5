#include "scene/primitives.h"

#include <glm/gtc/type_ptr.hpp>

namespace kiln::scene {
namespace {

Primitive make(Primitive::Kind kind, const Vec3& size, double rounding = 0, const Vec3& origin = Vec3(0)) {
    const Vec3 side = kind == Primitive::kCone ? Vec3(size.z - size.x, 2 * size.y, 0) : size;
    return {kind,
            {size.x, size.y, size.z, rounding, inverse_or_zero(glm::dot(side, side)), 1, origin.x, origin.y, origin.z,
             1, 0, 0, 0, 1, 0, 0, 0, 1},
            false};
}

Shape bounded(const Primitive& primitive, const Box& bounds) {
    return std::make_shared<PrimitiveNode>(Extent{.reach = bounds, .frame = bounds}, primitive);
}

Shape centred(const Primitive& primitive, const Vec3& half_size) { return bounded(primitive, {-half_size, half_size}); }

}  // namespace

void PrimitiveNode::evaluate(const Points& points, const Answers& out) const {
    shape_kernels().primitive(primitive_, points, out.distance);
    if (out.material != nullptr) std::fill_n(out.material, points.count, material_);
}

Shape PrimitiveNode::placed(Extent extent, const glm::dmat3& to_local, const Vec3& move, double scale) const {
    Primitive result = primitive_;
    double* origin = &result.numbers[Primitive::kOrigin];
    double* rows = &result.numbers[Primitive::kToLocal];
    const Vec3 new_origin = move + glm::inverse(to_local) * glm::make_vec3(origin);
    // GLM stores columns, so these are transposed, and multiply in the other order.
    const glm::dmat3 new_rows = glm::transpose(to_local) * glm::make_mat3(rows);
    std::copy_n(glm::value_ptr(new_origin), 3, origin);
    std::copy_n(glm::value_ptr(new_rows), 9, rows);
    result.numbers[Primitive::kScale] *= scale;
    result.turned = new_rows != glm::dmat3(1);
    if (result.kind == Primitive::kSphere && extent.slope == 1) {
        // A turned box grows, and a turned sphere does not.
        extent.reach =
            Box{new_origin, new_origin}.grown(result.numbers[Primitive::kRounding] * result.numbers[Primitive::kScale]);
        extent.frame = extent.reach;
    }
    return std::make_shared<PrimitiveNode>(extent, result, material_);
}

Shape PrimitiveNode::painted(const Material& material) const {
    return std::make_shared<PrimitiveNode>(extent(), primitive_, material_.painted > 0 ? material_ : material);
}

Shape sphere(double radius) { return centred(make(Primitive::kSphere, Vec3(0), radius), Vec3(radius)); }

Shape box(const Vec3& size, double corner_radius) {
    return centred(make(Primitive::kBox, 0.5 * size - corner_radius, corner_radius), 0.5 * size);
}

Shape rectangle(const Vec2& size, double corner_radius) {
    return centred(make(Primitive::kBox, Vec3(0.5 * size - corner_radius, kInfinity), corner_radius),
                   Vec3(0.5 * size, 0));
}

Shape plane(const Vec3& normal) {
    const Vec3 unit = glm::normalize(normal);
    Box reach{Vec3(-kInfinity), Vec3(kInfinity)};
    for (int axis = 0; axis < 3; ++axis)
        if (unit[(axis + 1) % 3] == 0 && unit[(axis + 2) % 3] == 0) (unit[axis] > 0 ? reach.max : reach.min)[axis] = 0;
    return std::make_shared<PrimitiveNode>(Extent{.reach = reach, .frame = {}}, make(Primitive::kPlane, unit));
}

Shape capsule(const Vec3& from, const Vec3& to, double radius) {
    return bounded(make(Primitive::kCapsule, to - from, radius, from),
                   Box{glm::min(from, to), glm::max(from, to)}.grown(radius));
}

Shape cylinder(double radius, double height, double corner_radius) {
    const Vec3 half_size(radius, height / 2, radius);
    return centred(make(Primitive::kCylinder, half_size - corner_radius, corner_radius), half_size);
}

Shape cone(double bottom_radius, double top_radius, double height) {
    const double widest = std::max(bottom_radius, top_radius);
    return centred(make(Primitive::kCone, {bottom_radius, height / 2, top_radius}), {widest, height / 2, widest});
}

Shape torus(double radius, double tube_radius) {
    return centred(make(Primitive::kTorus, {radius, 0, 0}, tube_radius), Vec3(radius, 0, radius) + tube_radius);
}

}  // namespace kiln::scene
