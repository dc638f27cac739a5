#pragma once

#include "scene/kernels.h"

namespace kiln::scene {

/// A primitive with its placement and its material, which would each cost a pass over the points as a node.
class PrimitiveNode final : public Node {
public:
    PrimitiveNode(const Extent& extent, const Primitive& primitive, const Material& material = {})
        : Node(extent), primitive_(primitive), material_(material) {}

    void evaluate(const Points& points, const Answers& out) const override;

    const Primitive& primitive() const { return primitive_; }

    /// A copy for which a point p is `to_local * (p - move)`, and a distance is `scale` times as long.
    Shape placed(Extent extent, const glm::dmat3& to_local, const Vec3& move, double scale) const;
    Shape painted(const Material& material) const;

private:
    Primitive primitive_;
    Material material_;
};

/// Null for any other node.
inline const PrimitiveNode* as_primitive(const Shape& shape) { return dynamic_cast<const PrimitiveNode*>(shape.get()); }

}  // namespace kiln::scene
