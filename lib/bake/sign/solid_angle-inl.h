// Winding numbers (solid angles over 4 pi, positive behind a face) in lanes of doubles. Single precision fails beside
// long slivers. Included once for each Highway target, inside its namespace, and so without a guard.

template <class V>
struct Place {
    V x, y, z;
};

template <class D, class V>
KILN_LANES Place<V> way_to(D d, const Vec3& target, const Place<V>& from) {
    return {Set(d, target.x) - from.x, Set(d, target.y) - from.y, Set(d, target.z) - from.z};
}

template <class V>
KILN_LANES V dot(const Place<V>& a, const Place<V>& b) {
    return fused(a.x, b.x, fused(a.y, b.y, a.z * b.z));
}

template <class D, class V>
KILN_LANES V dot(D d, const Vec3& a, const Place<V>& b) {
    return dot(Place<V>{Set(d, a.x), Set(d, a.y), Set(d, a.z)}, b);
}

/// atan2(y, x) in whole turns, within 2e-6 (Abramowitz and Stegun, 4.4.47). libm's bits differ between machines.
template <class D, class V>
KILN_LANES V turns(D d, V y, V x) {
    const V ratio = Min(Abs(x), Abs(y)) / Max(Max(Abs(x), Abs(y)), Set(d, 1e-300));
    const V square = ratio * ratio;
    V series = Set(d, 0.0208351);
    for (const double term : {-0.0851330, 0.1801410, -0.3302995, 0.9998660})
        series = fused(series, square, Set(d, term));
    V angle = series * ratio * Set(d, 0.5 * std::numbers::inv_pi);
    angle = IfThenElse(Abs(y) > Abs(x), Set(d, 0.25) - angle, angle);
    angle = IfThenElse(x < Zero(d), Set(d, 0.5) - angle, angle);
    return IfThenElse(y > Zero(d), angle, Neg(angle));
}

/// Van Oosterom and Strackee's formula.
template <class D, class V>
KILN_LANES V triangle_winding(D d, const Corners& t, const Vec3& area_vector, const Place<V>& at) {
    const Place<V> a = way_to(d, t[0], at);
    const Place<V> b = way_to(d, t[1], at);
    const Place<V> c = way_to(d, t[2], at);
    const V to_a = Sqrt(dot(a, a));
    const V to_b = Sqrt(dot(b, b));
    const V to_c = Sqrt(dot(c, c));
    return turns(d, dot(d, 2.0 * area_vector, a),
                 fused(fused(to_a, to_b, dot(a, b)), to_c, fused(dot(a, c), to_b, dot(b, c) * to_a)));
}

/// The step that `triangle_winding` takes across the triangle.
template <class D, class V>
KILN_LANES V plane_jump(D d, const Corners& t, const Vec3& area_vector, const Place<V>& at) {
    return IfThenElse(dot(d, area_vector, way_to(d, t[0], at)) > Zero(d), Set(d, 0.5), Set(d, -0.5));
}

template <class D, class V>
KILN_LANES V dipole_winding(D d, const Vec3& centre, const Vec3& area_vector, const Place<V>& at) {
    const Place<V> way = way_to(d, centre, at);
    const V squared = dot(way, way);
    return dot(d, area_vector, way) / (squared * Sqrt(squared) * Set(d, 4 * std::numbers::pi));
}
