#pragma once

namespace kiln {

/// A triangle in its own orthonormal frame, in voxels. The longest edge lies along u, and the altitude from it along
/// v splits the triangle into two right triangles, so that distance needs no branch and no division.
struct alignas(16) FramedTriangle {
    /// The coordinate of a point p is `direction . (p - anchor) + offset`.
    struct Axis {
        float x, y, z, offset;
    };
    /// The right triangle on one side of the altitude, mirrored to u >= 0.
    struct Half {
        float base, normal_u, normal_v, hypotenuse;
    };

    /// A lattice position near the triangle. Subtracting it from a sample is exact, so a distance has the same
    /// bits whatever the base that both are measured from.
    float anchor_x, anchor_y, anchor_z;
    float height;
    Axis u, v, w;
    Half left, right;

    constexpr float diameter() const { return left.base + right.base; }
};

}  // namespace kiln
