// The geometry of exact distances, written once for scalars, SIMD lanes and CUDA threads. `V` is a float or a vector
// of them and `D` its tag. Included inside a namespace that defines the lane operations, and so without a guard.

template <class V>
struct Point {
    V x, y, z;
};

template <class Mask, class V>
KILN_LANES Point<V> chosen(Mask choice, const Point<V>& a, const Point<V>& b) {
    return {IfThenElse(choice, a.x, b.x), IfThenElse(choice, a.y, b.y), IfThenElse(choice, a.z, b.z)};
}

/// The way from the nearest point of a triangle to a sample, in the triangle's frame.
template <class V>
struct Separation {
    V across;  ///< In the plane, at right angles to the nearest edge; zero over the triangle.
    V along;   ///< In the plane, past the ends of that edge.
    V u, v, w;
    V normal_u, normal_v;  ///< Of the hypotenuse on the sample's side.

    KILN_LANES V squared_length() const { return fused(across, across, fused(along, along, w * w)); }
};

template <class D, class V>
KILN_LANES Point<V> from_anchor(D d, const FramedTriangle& t, const Point<V>& sample) {
    return {sample.x - Set(d, t.anchor_x), sample.y - Set(d, t.anchor_y), sample.z - Set(d, t.anchor_z)};
}

template <class D, class V>
KILN_LANES V coordinate(D d, const FramedTriangle::Axis& axis, const Point<V>& p) {
    return fused(Set(d, axis.z), p.z, fused(Set(d, axis.y), p.y, fused(Set(d, axis.x), p.x, Set(d, axis.offset))));
}

template <class D, class V>
KILN_LANES Separation<V> separation(D d, const FramedTriangle& t, const Point<V>& sample) {
    const Point<V> p = from_anchor(d, t, sample);
    const V zero = Zero(d);
    const V u = coordinate(d, t.u, p);
    const V v = coordinate(d, t.v, p);
    const auto left = u < zero;
    const V base = IfThenElse(left, Set(d, t.left.base), Set(d, t.right.base));
    const V normal_u = IfThenElse(left, Set(d, t.left.normal_u), Set(d, t.right.normal_u));
    const V normal_v = IfThenElse(left, Set(d, t.left.normal_v), Set(d, t.right.normal_v));
    const V hypotenuse = IfThenElse(left, Set(d, t.left.hypotenuse), Set(d, t.right.hypotenuse));

    const V mirrored = Abs(u);
    const V below_apex = Set(d, t.height) - v;
    const V outside = fused(normal_u, mirrored, Neg(normal_v * below_apex));
    const V from_apex = fused(normal_v, mirrored, normal_u * below_apex);
    const auto under_base = v < zero;
    const V position = IfThenElse(under_base, mirrored, from_apex);
    return {IfThenElse(under_base, v, Max(outside, zero)),
            position - Min(Max(position, zero), IfThenElse(under_base, base, hypotenuse)),
            u,
            v,
            coordinate(d, t.w, p),
            normal_u,
            normal_v};
}

/// The same way, along the axes of the grid.
template <class D, class V>
KILN_LANES Point<V> grid_vector(D d, const FramedTriangle& t, const Separation<V>& s) {
    const auto under_base = s.v < Zero(d);
    const V mirrored = IfThenElse(under_base, s.along, fused(s.across, s.normal_u, s.along * s.normal_v));
    const V u = IfThenElse(s.u < Zero(d), Neg(mirrored), mirrored);
    const V v = IfThenElse(under_base, s.across, fused(s.across, s.normal_v, Neg(s.along * s.normal_u)));
    return {fused(u, Set(d, t.u.x), fused(v, Set(d, t.v.x), s.w * Set(d, t.w.x))),
            fused(u, Set(d, t.u.y), fused(v, Set(d, t.v.y), s.w * Set(d, t.w.y))),
            fused(u, Set(d, t.u.z), fused(v, Set(d, t.v.z), s.w * Set(d, t.w.z)))};
}

/// The most that `way . step` can be, for a step of at most `half` along each axis.
template <class V>
KILN_LANES V reach_along(const Point<V>& way, const Point<V>& half) {
    return fused(Abs(way.x), half.x, fused(Abs(way.y), half.y, Abs(way.z) * half.z));
}

/// Decides which triangles can be nearest to no sample of a block, from what is known at its centre.
///
/// With r the way from a convex shape to the centre, the squared distance a step s away is at least |r|² + 2 r.s.
/// The winner's is at most |r*|² + 2 r*.s + |s|². A shape for which the first always exceeds the second is dropped.
/// A shape of diameter D under |s| also gains (|s| - D)², for it cannot follow the step all the way.
template <class V>
struct Cull {
    Point<V> half;    ///< The block's samples lie this far from its centre.
    Point<V> winner;  ///< r*
    V radius;
    V bound;

    /// `extent` is the size of the largest triangle. The margin covers the rounding of every distance compared, so
    /// the least over the survivors has the very bits of the least over all.
    template <class D>
    static KILN_LANES Cull make(D d, const Point<V>& half, const Point<V>& winner, V squared_distance, float extent) {
        const V spread = fused(half.x, half.x, fused(half.y, half.y, half.z * half.z));
        const V range = Sqrt(squared_distance) + half.x + half.y + half.z + Set(d, 1.0F);
        return {half, winner, Sqrt(spread),
                fused(range * Set(d, 4e-6F), range + Set(d, extent), squared_distance + spread)};
    }

    template <class D>
    KILN_LANES auto keeps(D d, const Point<V>& way, V squared_distance, float diameter) const {
        const V gain = Max(radius - Set(d, diameter), Zero(d));
        const V lead = reach_along(Point<V>{way.x - winner.x, way.y - winner.y, way.z - winner.z}, half);
        return fused(lead, Set(d, -2.0F), fused(gain, gain, squared_distance)) <= bound;
    }
};

/// Whether a convex shape may come within `limit` of a sample of the block.
template <class V>
KILN_LANES auto within_limit(const Point<V>& half, const Point<V>& way, V squared_distance, V limit) {
    // The least distance over the block, times the distance at its centre.
    const V least = squared_distance - reach_along(way, half);
    return least * Abs(least) <= limit * limit * squared_distance;
}

/// The stored magnitude for a squared distance in voxels.
template <class V>
KILN_LANES V magnitude(V squared_distance, V voxel_size, V limit) {
    return Min(Sqrt(squared_distance) * voxel_size, limit);
}
