#include "scene/primitives.h"

#include "scene/kernels.h"

namespace kiln::scene {
namespace {

using Kind = Primitive::Kind;

class PrimitiveNode final : public Node {
public:
    PrimitiveNode(const Primitive& primitive, const Extent& extent) : Node(extent), primitive_(primitive) {}

    void evaluate(const Points& points, const Answers& out) const override {
        shape_kernels().primitive(primitive_, points, out.distance);
        leave_unpainted(out, points.count);
    }

    const Primitive& primitive() const { return primitive_; }

private:
    Primitive primitive_;
};

Shape bounded(const Primitive& primitive, const Box& bounds) {
    return std::make_shared<PrimitiveNode>(primitive, Extent{.reach = bounds, .frame = bounds});
}

Shape centred(const Primitive& primitive, const Vec3& half_size) { return bounded(primitive, {-half_size, half_size}); }

}  // namespace

Shape sphere(double radius) { return centred({.kind = Kind::kSphere, .rounding = radius}, Vec3(radius)); }

Shape box(const Vec3& size, double corner_radius) {
    return centred({Kind::kBox, 0.5 * size - corner_radius, corner_radius}, 0.5 * size);
}

Shape rectangle(const Vec2& size, double corner_radius) {
    return centred({Kind::kBox, Vec3(0.5 * size - corner_radius, kInfinity), corner_radius}, Vec3(0.5 * size, 0));
}

Shape plane(const Vec3& normal) {
    const Vec3 unit = glm::normalize(normal / max_component(glm::abs(normal)));
    Box reach{Vec3(-kInfinity), Vec3(kInfinity)};
    for (int axis = 0; axis < 3; ++axis)
        if (unit[(axis + 1) % 3] == 0 && unit[(axis + 2) % 3] == 0) (unit[axis] > 0 ? reach.max : reach.min)[axis] = 0;
    return std::make_shared<PrimitiveNode>(Primitive{Kind::kPlane, unit}, Extent{.reach = reach, .frame = {}});
}

Shape capsule(const Vec3& from, const Vec3& to, double radius) {
    return bounded({Kind::kCapsule, to - from, radius, from},
                   {glm::min(from, to) - radius, glm::max(from, to) + radius});
}

Shape cylinder(double radius, double height, double corner_radius) {
    const Vec3 half_size(radius, height / 2, radius);
    return centred({Kind::kCylinder, half_size - corner_radius, corner_radius}, half_size);
}

Shape cone(double bottom_radius, double top_radius, double height) {
    const double widest = std::max(bottom_radius, top_radius);
    return centred({Kind::kCone, {bottom_radius, height / 2, top_radius}}, {widest, height / 2, widest});
}

Shape torus(double radius, double tube_radius) {
    return centred({Kind::kTorus, {radius, 0, 0}, tube_radius}, Vec3(radius, 0, radius) + tube_radius);
}

Shape moved_primitive(const Node& node, const Vec3& move, const Extent& moved_extent) {
    const auto* original = dynamic_cast<const PrimitiveNode*>(&node);
    if (original == nullptr) return nullptr;
    Primitive moved = original->primitive();
    moved.origin += move;
    return std::make_shared<PrimitiveNode>(moved, moved_extent);
}

}  // namespace kiln::scene
