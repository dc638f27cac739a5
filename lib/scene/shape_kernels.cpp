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

HWY_INLINE Real squared_to_segment(Real x, Real y, Real along_x, Real along_y, Real per_square) {
    const Real t = saturate((x * along_x + y * along_y) * per_square);
    return square(x - t * along_x) + square(y - t * along_y);
}

HWY_INLINE Real box_distance(const Real3& p, const Real3& half) {
    const Real x = hn::Abs(p.x) - half.x;
    const Real y = hn::Abs(p.y) - half.y;
    const Real z = hn::Abs(p.z) - half.z;
    return length(positive_part(x), positive_part(y), positive_part(z)) + hn::Min(hn::Max(hn::Max(x, y), z), all(0));
}

HWY_INLINE Real segment_distance(const Real3& p, const Real3& along, Real per_square) {
    const Real t = saturate(dot(p, along) * per_square);
    return length(p.x - t * along.x, p.y - t * along.y, p.z - t * along.z);
}

/// In the half-plane of radius and height, the cone's outline is a slanted side and two caps.
HWY_INLINE Real cone_distance(const Real3& p, const Real3& size, Real per_square) {
    const Real radius = length(p.x, p.z);
    const Real past_cap = hn::Abs(p.y) - size.y;
    const Real past_rim = positive_part(radius - hn::IfThenElse(p.y < all(0), size.x, size.z));
    const Real widening = size.z - size.x;
    const Real height = size.y + size.y;
    const Real distance =
        hn::Sqrt(hn::Min(square(past_cap) + square(past_rim),
                         squared_to_segment(radius - size.x, p.y + size.y, widening, height, per_square)));
    const Real past_side = (radius - size.x) * height - (p.y + size.y) * widening;
    return hn::IfThenElse(hn::Max(past_cap, past_side) < all(0), hn::Neg(distance), distance);
}

/// One primitive's numbers in every lane, or a pack's from lane `first` on.
struct Numbers {
    const Primitive* one;
    const PrimitivePack* pack;
    int first;

    HWY_INLINE Real at(int index) const {
        return pack == nullptr ? all(one->numbers[index]) : load(&pack->numbers[index][first]);
    }
    HWY_INLINE Real3 three(int index) const { return {at(index), at(index + 1), at(index + 2)}; }
};

HWY_INLINE Real3 to_local(const Numbers& numbers, const Real3& world, bool turned) {
    const Real3 origin = numbers.three(Primitive::kOrigin);
    const Real3 p{world.x - origin.x, world.y - origin.y, world.z - origin.z};
    if (!turned) return p;
    return {dot(p, numbers.three(Primitive::kToLocal)), dot(p, numbers.three(Primitive::kToLocal + 3)),
            dot(p, numbers.three(Primitive::kToLocal + 6))};
}

HWY_INLINE Real core_distance(int kind, const Numbers& numbers, const Real3& p) {
    const Real3 size = numbers.three(Primitive::kSize);
    switch (kind) {
        case Primitive::kSphere:
            return length(p.x, p.y, p.z);
        case Primitive::kBox:
            return box_distance(p, size);
        case Primitive::kPlane:
            return dot(p, size);
        case Primitive::kCapsule:
            return segment_distance(p, size, numbers.at(Primitive::kPerSquare));
        case Primitive::kCylinder:
            return corner(length(p.x, p.z) - size.x, hn::Abs(p.y) - size.y);
        case Primitive::kCone:
            return cone_distance(p, size, numbers.at(Primitive::kPerSquare));
        default:
            return length(length(p.x, p.z) - size.x, p.y);
    }
}

HWY_INLINE Real finished(const Numbers& numbers, Real core) {
    return (core - numbers.at(Primitive::kRounding)) * numbers.at(Primitive::kScale);
}

void primitive(const Primitive& shape, const Points& points, double* HWY_RESTRICT out) {
    const Numbers numbers{&shape, nullptr, 0};
    for (int i = 0; i < points.count; i += kStep) {
        const Real3 local = to_local(numbers, load(points, i, Vec3(0)), shape.turned);
        store(finished(numbers, core_distance(shape.kind, numbers, local)), out + i);
    }
}

double pack(const PrimitivePack& shapes, const Points& points, double* HWY_RESTRICT nearest) {
    double largest = -kInfinity;
    for (int i = 0; i < points.count; ++i) {
        Real least = all(nearest[i]);
        for (int first = 0; first < kLanes; first += kStep) {
            const Numbers numbers{nullptr, &shapes, first};
            const Real3 local = to_local(numbers, {all(points.x[i]), all(points.y[i]), all(points.z[i])}, true);
            Real core = all(0);
#pragma GCC unroll 7
            for (int kind = 0; kind <= Primitive::kTorus; ++kind)
                if ((shapes.present >> kind & 1) != 0)
                    core = hn::IfThenElse(load(&shapes.kinds[first]) == all(kind), core_distance(kind, numbers, local),
                                          core);
            least = hn::Min(least, finished(numbers, core));
        }
        nearest[i] = hn::GetLane(hn::MinOfLanes(Doubles(), least));
        largest = std::max(largest, nearest[i]);
    }
    return largest;
}

void segments(std::span<const Segment> list, const Points& points, double* HWY_RESTRICT out) {
    for (int i = 0; i < points.count; i += kStep) {
        Real nearest = all(kInfinity);
        for (const Segment& segment : list) {
            const Vec2 along = segment.to - segment.from;
            const Real3 p = load(points, i, Vec3(segment.from, 0));
            nearest = hn::Min(nearest, squared_to_segment(p.x, p.y, all(along.x), all(along.y),
                                                          all(inverse_or_zero(glm::dot(along, along)))));
        }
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

/// After each octave the sum is known to within what the later ones can add, and is less steep than the whole. Each
/// such sum bounds the distance; far from the surface an early one is the best, and the rest need not be computed.
void roughen(std::span<const Octave> octaves, const Points& points, double* values) {
    for (int i = 0; i < points.count; i += kStep) {
        Real3 p = load(points, i, Vec3(0));
        Real sum = load(values + i);
        Real best = positive_part(hn::Abs(sum) - all(octaves.front().amplitude + octaves.front().remaining));
        for (const Octave& octave : octaves) {
            const Real most = (hn::Abs(sum) + all(octave.amplitude + octave.remaining)) * all(octave.flatten);
            if (hn::AllTrue(Doubles(), most * all(1.001) < best)) break;
            // Each octave is turned, which hides the lattice.
            const double scale = octave.frequency_step / 7;
            p = {dot(p, Vec3(2, 3, 6) * scale), dot(p, Vec3(3, -6, 2) * scale), dot(p, Vec3(6, 2, -3) * scale)};
            sum = sum - all(octave.amplitude) * value_noise(p, octave.seed);
            best = hn::Max(best, (hn::Abs(sum) - all(octave.remaining)) * all(octave.flatten));
        }
        store(hn::CopySign(best, sum), values + i);
    }
}

constexpr ShapeKernels kShapeKernels{primitive, pack, segments, polygon_sign, extrude, radii, roughen};

}  // namespace
}  // namespace kiln::scene::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
const kiln::scene::ShapeKernels& kiln::scene::shape_kernels() { return *KILN_SIMD_DISPATCH(kShapeKernels); }
#endif
