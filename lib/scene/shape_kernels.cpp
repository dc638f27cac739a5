#include "core/simd.h"
#include "scene/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "scene/shape_kernels.cpp"
#include <hwy/foreach_target.h>

#include "scene/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kiln::scene::HWY_NAMESPACE {
namespace {

HWY_INLINE Real length(Real x, Real y) { return hn::Sqrt(square(x) + square(y)); }
HWY_INLINE Real length(Real x, Real y, Real z) { return hn::Sqrt(square(x) + square(y) + square(z)); }

/// The signed distance to the quadrant where both `a` and `b` are negative.
HWY_INLINE Real corner(Real a, Real b) {
    return length(positive_part(a), positive_part(b)) + hn::Min(hn::Max(a, b), all(0));
}

double inverse_or_zero(double value) { return value > 0 ? 1 / value : 0; }

HWY_INLINE Real squared_to_segment(Real x, Real y, const Vec2& from, const Vec2& along) {
    x = x - all(from.x);
    y = y - all(from.y);
    const Real t = saturate((x * all(along.x) + y * all(along.y)) * all(inverse_or_zero(glm::dot(along, along))));
    return square(x - t * all(along.x)) + square(y - t * all(along.y));
}

HWY_INLINE Real box_distance(const Real3& p, const Vec3& half) {
    const Real x = hn::Abs(p.x) - all(half.x);
    const Real y = hn::Abs(p.y) - all(half.y);
    const Real z = hn::Abs(p.z) - all(half.z);
    return length(positive_part(x), positive_part(y), positive_part(z)) + hn::Min(hn::Max(hn::Max(x, y), z), all(0));
}

HWY_INLINE Real segment_distance(const Real3& p, const Vec3& along) {
    const Real t = saturate(dot(p, along) * all(inverse_or_zero(glm::dot(along, along))));
    return length(p.x - t * all(along.x), p.y - t * all(along.y), p.z - t * all(along.z));
}

/// In the half-plane of radius and height, the cone's outline is a slanted side and two caps.
HWY_INLINE Real cone_distance(const Real3& p, const Vec3& size) {
    const Real radius = length(p.x, p.z);
    const Vec2 side(size.z - size.x, 2 * size.y);
    const Real past_cap = hn::Abs(p.y) - all(size.y);
    const Real past_rim = positive_part(radius - hn::IfThenElse(p.y < all(0), all(size.x), all(size.z)));
    const Real distance = hn::Sqrt(
        hn::Min(square(past_cap) + square(past_rim), squared_to_segment(radius, p.y, {size.x, -size.y}, side)));
    const Real past_side = (radius - all(size.x)) * all(side.y) - (p.y + all(size.y)) * all(side.x);
    return hn::IfThenElse(hn::Max(past_cap, past_side) < all(0), hn::Neg(distance), distance);
}

HWY_INLINE Real primitive_distance(const Primitive& shape, const Real3& p) {
    const Vec3& size = shape.size;
    switch (shape.kind) {
        case Primitive::Kind::kSphere:
            return length(p.x, p.y, p.z);
        case Primitive::Kind::kBox:
            return box_distance(p, size);
        case Primitive::Kind::kPlane:
            return dot(p, size);
        case Primitive::Kind::kCapsule:
            return segment_distance(p, size);
        case Primitive::Kind::kCylinder:
            return corner(length(p.x, p.z) - all(size.x), hn::Abs(p.y) - all(size.y));
        case Primitive::Kind::kCone:
            return cone_distance(p, size);
        default:
            return length(length(p.x, p.z) - all(size.x), p.y);
    }
}

void primitive(const Primitive& shape, const Points& points, double* HWY_RESTRICT out) {
    for (int i = 0; i < points.count; i += kStep)
        store(primitive_distance(shape, load(points, i, shape.origin)) - all(shape.rounding), out + i);
}

void segments(std::span<const Segment> list, const Points& points, double* HWY_RESTRICT out) {
    for (int i = 0; i < points.count; i += kStep) {
        Real nearest = all(kInfinity);
        for (const Segment& segment : list)
            nearest = hn::Min(nearest, squared_to_segment(load(points.x + i), load(points.y + i), segment.from,
                                                          segment.to - segment.from));
        store(hn::Sqrt(nearest), out + i);
    }
}

void polygon_sign(std::span<const Vec2> corners, const Points& points, double* HWY_RESTRICT values) {
    const auto [lowest, highest] = std::minmax_element(points.y, points.y + points.count);
    Vec2 previous = corners.back();
    for (const Vec2& next : corners) {
        const Vec2 low = previous.y < next.y ? previous : next;
        const Vec2 high = previous.y < next.y ? next : previous;
        previous = next;
        if (high.y <= *lowest || low.y > *highest) continue;
        for (int i = 0; i < points.count; i += kStep) {
            const Real y = load(points.y + i);
            const auto left =
                (load(points.x + i) - all(low.x)) * all(high.y - low.y) < (y - all(low.y)) * all(high.x - low.x);
            const auto crosses = hn::And(left, hn::And(y >= all(low.y), y < all(high.y)));
            store(hn::IfThenElse(crosses, hn::Neg(load(values + i)), load(values + i)), values + i);
        }
    }
}

void extrude(const double* z, double half_depth, double rounding, int count, double* values) {
    for (int i = 0; i < count; i += kStep)
        store(
            corner(load(values + i) + all(rounding), hn::Abs(load(z + i)) - all(half_depth - rounding)) - all(rounding),
            values + i);
}

void radii(const Points& points, double* out) {
    for (int i = 0; i < points.count; i += kStep) store(length(load(points.x + i), load(points.z + i)), out + i);
}

using Words = hn::Rebind<std::uint32_t, Doubles>;
using Integers = hn::Rebind<std::int32_t, Doubles>;
using Word = hn::Vec<Words>;

HWY_INLINE Word word(std::uint32_t value) { return hn::Set(Words(), value); }

/// One axis of a noise cell: the hash keys of its two sides, and the weight of the second.
struct NoiseAxis {
    std::array<Word, 2> keys;
    Real fade;
};

HWY_INLINE NoiseAxis noise_axis(Real position, std::uint32_t multiplier) {
    // Cells are numbered modulo 2^30, so that far positions convert without overflow.
    constexpr double kPeriod = 1 << 30;
    const Real cell = hn::Floor(position);
    const Real t = position - cell;
    const Real wrapped = cell - hn::Floor(cell * all(1 / kPeriod) + all(0.5)) * all(kPeriod);
    const Word key = hn::BitCast(Words(), hn::DemoteTo(Integers(), wrapped)) * word(multiplier);
    return {{key, key + word(multiplier)}, t * t * t * (all(10) + t * (t * all(6) - all(15)))};
}

HWY_INLINE Real hashed(Word key) {
    key = hn::Xor(key, hn::ShiftRight<16>(key)) * word(0x9E3779B1);
    key = hn::Xor(key, hn::ShiftRight<15>(key)) * word(0x85EBCA77);
    return hn::PromoteTo(Doubles(), hn::BitCast(Integers(), key));
}

HWY_INLINE Real lerp(Real a, Real b, Real t) { return a + (b - a) * t; }

/// Value noise from -1 to 1, with a continuous second derivative.
HWY_INLINE Real value_noise(const Real3& p, std::uint32_t seed) {
    const NoiseAxis x = noise_axis(p.x, 0xC2B2AE3D);
    const NoiseAxis y = noise_axis(p.y, 0x27D4EB2F);
    const NoiseAxis z = noise_axis(p.z, 0x165667B1);
    std::array<Real, 4> edges;
    for (int edge = 0; edge < 4; ++edge) {
        const Word key = hn::Xor(y.keys[edge & 1] + z.keys[edge >> 1], word(seed));
        edges[edge] = lerp(hashed(key + x.keys[0]), hashed(key + x.keys[1]), x.fade);
    }
    return lerp(lerp(edges[0], edges[1], y.fade), lerp(edges[2], edges[3], y.fade), z.fade) * all(0x1p-31);
}

void roughen(const Noise& noise, double stretch, const Points& points, double* values) {
    double total = 0;
    for (int octave = 0; octave < noise.octaves; ++octave) total = 1 + total * noise.gain;
    for (int i = 0; i < points.count; i += kStep) {
        const Real plain = load(values + i);
        const Real amplitude = all(noise.amplitude);
        Real sum = plain;
        // Far from the surface the clamp below decides, whatever the noise is.
        const auto near = (hn::Abs(plain) - amplitude) * all(stretch) <= (hn::Abs(plain) + amplitude) * all(1.001);
        if (!hn::AllFalse(Doubles(), near)) {
            Real3 p = load(points, i, Vec3(0));
            double frequency = 1 / noise.wavelength;
            double weight = noise.amplitude / total;
            for (int octave = 0; octave < noise.octaves; ++octave, frequency = 2, weight *= noise.gain) {
                // Each octave is turned, which hides the lattice.
                p = {dot(p, Vec3(2, 3, 6) * (frequency / 7)), dot(p, Vec3(3, -6, 2) * (frequency / 7)),
                     dot(p, Vec3(6, 2, -3) * (frequency / 7))};
                sum = sum - all(weight) * value_noise(p, noise.seed * 0x2545F491 + octave * 0x61C88647U);
            }
        }
        store(hn::Min(hn::Max(sum * all(1 / stretch), plain - amplitude), plain + amplitude), values + i);
    }
}

constexpr ShapeKernels kShapeKernels{primitive, segments, polygon_sign, extrude, radii, roughen};

}  // namespace
}  // namespace kiln::scene::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
const kiln::scene::ShapeKernels& kiln::scene::shape_kernels() { return *KILN_SIMD_DISPATCH(kShapeKernels); }
#endif
