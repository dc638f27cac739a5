#include "core/simd.h"
#include "scene/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "scene/combine_kernels.cpp"
#include <hwy/foreach_target.h>

#include "scene/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kiln::scene::HWY_NAMESPACE {
namespace {

void transform(const glm::dmat3& matrix, const Vec3& origin, const Points& points, const PointBuffer& out) {
    const glm::dmat3 rows = glm::transpose(matrix);
    for (int i = 0; i < points.count; i += kStep) {
        const Real3 p = load(points, i, origin);
        store(dot(p, rows[0]), out.x + i);
        store(dot(p, rows[1]), out.y + i);
        store(dot(p, rows[2]), out.z + i);
    }
}

void rescale(bool fold, double factor, double addend, int count, double* values) {
    for (int i = 0; i < count; i += kStep) {
        const Real value = load(values + i);
        store((fold ? hn::Abs(value) : value) * all(factor) + all(addend), values + i);
    }
}

void mix(const double* other, double amount, int count, double* values) {
    for (int i = 0; i < count; i += kStep)
        store(load(values + i) * all(1 - amount) + load(other + i) * all(amount), values + i);
}

double keep_nearest(const double* values, int count, double* nearest) {
    Real largest = all(-kInfinity);
    for (int i = 0; i < count; i += kStep) {
        const Real value = hn::Min(load(nearest + i), load(values + i));
        store(value, nearest + i);
        largest = hn::IfThenElse(hn::FirstN(Doubles(), count - i), hn::Max(largest, value), largest);
    }
    return hn::GetLane(hn::MaxOfLanes(Doubles(), largest));
}

// The usual smooth minimum joins two values, and folding it over more depends on their order. This one takes any
// number at once and equals the usual one for two. With a weight w(u) that rises from 0 to 1 as u goes from 0 to 1,
// and its integral W, it is the maximum over `level` of
//     level - width * (1/2 + sum of W((level - value) / width)),
// which is reached where the weights sum to 1. A value more than `width` above the least has no weight, and can be
// culled.

HWY_INLINE Real weight(Real u, BlendCurve curve) {
    if (curve == BlendCurve::kQuadratic) return u;
    return all(2) * square(u) - square(positive_part(u + u - all(1)));
}

HWY_INLINE Real weight_integral(Real u, BlendCurve curve) {
    if (curve == BlendCurve::kQuadratic) return all(0.5) * square(u);
    const Real past_half = positive_part(u + u - all(1));
    return all(2.0 / 3) * u * square(u) - all(1.0 / 6) * past_half * square(past_half);
}

void smooth_minimum(std::span<const Answers> layers, const Blend& blend, int count, double* nearest) {
    // An error in the level is squared in the result, and lowers it.
    constexpr int kBisections = 13;
    for (int i = 0; i < count; i += kStep) {
        const Real least = load(nearest + i);
        Real within = all(0);
        for (const Answers& layer : layers) {
            const Real excess = (load(layer.distance + i) - least) * all(1 / blend.width);
            store(excess, layer.distance + i);
            within = within + hn::IfThenElseZero(excess < all(1), all(1));
        }
        const auto blended = within > all(1);
        Real level = all(0.5);
        double stride = 0.25;
        for (int round = 0; round < kBisections && !hn::AllFalse(Doubles(), blended); ++round, stride /= 2) {
            Real sum = all(0);
            for (const Answers& layer : layers)
                sum = sum + weight(positive_part(level - load(layer.distance + i)), blend.curve);
            level = level + hn::IfThenElse(sum < all(1), all(stride), all(-stride));
        }
        level = hn::IfThenElse(blended, level, all(1));
        Real change = level - all(0.5);
        for (const Answers& layer : layers) {
            const Real u = positive_part(level - load(layer.distance + i));
            change = change - weight_integral(u, blend.curve);
            store(weight(u, blend.curve), layer.distance + i);
        }
        store(hn::IfThenElse(blended, least + change * all(blend.width), least), nearest + i);
    }
}

unsigned box_gaps(const BoxPack& boxes, const Box& region, double limit, double* out) {
    Real least = all(kInfinity);
    for (int i = 0; i < kLanes; i += kStep) {
        Real sum = all(0);
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; ++axis)
            sum = sum + square(positive_part(hn::Max(load(&boxes.min[axis][i]) - all(region.max[axis]),
                                                     all(region.min[axis]) - load(&boxes.max[axis][i]))));
        store(sum * square(load(&boxes.slope[i])), out + i);
        least = hn::Min(least, load(out + i));
    }
    least = hn::MinOfLanes(Doubles(), least);
    unsigned bits = 0;
    for (int i = 0; i < kLanes; i += kStep)
        bits |= (bits_of(Doubles(), load(out + i) <= all(limit)) | bits_of(Doubles(), load(out + i) == least) << kLanes)
                << i;
    return bits;
}

constexpr CombineKernels kCombineKernels{transform, rescale, mix, keep_nearest, smooth_minimum, box_gaps};

}  // namespace
}  // namespace kiln::scene::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
const kiln::scene::CombineKernels& kiln::scene::combine_kernels() { return *KILN_SIMD_DISPATCH(kCombineKernels); }
#endif
