// A sheet is baked as a thin negative layer, behind which the values jump back to positive. A gradient across that
// jump points anywhere. Magnitudes are exact, though, so the samples are first given the signs that they would have
// if the sheet were the face of a thick solid, seen from the side that the point is on.

#include "field/stencils.h"

#include "core/simd.h"
#include "field/interpolation.h"
#include "field/volume_distance.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "field/stencils.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<float, Stencils::kLanes>;
using Real = hn::Vec<Tag>;
using Mask = hn::Mask<Tag>;

constexpr int kSamples = 27;
constexpr int kMiddle = 13;
constexpr int kStep[3] = {1, 3, 9};
constexpr float kDeepestLayer = 1.8F;  // In voxels: a little over the diagonal of a cell.
constexpr float kNoNeighbour = 1e9F;

HWY_INLINE Real all(float value) { return hn::Set(Tag(), value); }
constexpr int position(int sample, int axis) { return sample / kStep[axis] % 3; }

/// Gives the samples around a sheet one consistent sign, and returns the lanes that have a sheet.
/// Values are in voxels. A distance changes by `steepest` at most from one sample to the next.
HWY_INLINE Mask mend_sheets(Real* v, const Real* offset, Real steepest) {
    const Real zero = all(0);
    const Real slack = steepest - all(1);
    Real layer[kSamples];
#pragma GCC unroll 27
    for (int i = 0; i < kSamples; ++i)
        layer[i] = hn::IfThenElse(hn::And(v[i] <= zero, v[i] > all(-kDeepestLayer)), v[i], all(kNoNeighbour));

    // A sheet just off a row of samples leaves a kink and no jump. Its back is the side with the larger values.
    Mask kinked[3][2];
    for (int axis = 0; axis < 3; ++axis) {
        const Real before = v[kMiddle - kStep[axis]];
        const Real after = v[kMiddle + kStep[axis]];
        const Mask kink = hn::And(v[kMiddle] <= slack, hn::Min(before, after) >= all(1) - slack - slack);
        kinked[axis][0] = hn::And(kink, before >= after);
        kinked[axis][1] = hn::And(kink, before < after);
    }

    Real rise[kSamples];  // From the lowest neighbour in the layer; far below zero where there is none.
    Real greatest_rise = zero;
#pragma GCC unroll 27
    for (int i = 0; i < kSamples; ++i) {
        Real lowest = all(kNoNeighbour);
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; ++axis) {
            if (position(i, axis) > 0) lowest = hn::Min(lowest, layer[i - kStep[axis]]);
            if (position(i, axis) < 2) lowest = hn::Min(lowest, layer[i + kStep[axis]]);
            if (position(i, axis) != 1) lowest = hn::IfThenElse(kinked[axis][position(i, axis) / 2], all(-1), lowest);
        }
        rise[i] = v[i] - lowest;
        greatest_rise = hn::Max(greatest_rise, rise[i]);
    }
    const Mask sheet = greatest_rise > steepest;
    if (hn::AllFalse(Tag(), sheet)) return sheet;

    Real hat[3][3];
    for (int axis = 0; axis < 3; ++axis) {
        hat[axis][0] = hn::Max(zero, hn::Neg(offset[axis]));
        hat[axis][1] = all(1) - hn::Abs(offset[axis]);
        hat[axis][2] = hn::Max(zero, offset[axis]);
    }
    // The point is at the back if its cell leans that way. Most of the layer counts as the front.
    Real lean = zero;
#pragma GCC unroll 27
    for (int i = 0; i < kSamples; ++i) {
        const Real in_front = hn::IfThenElseZero(rise[i] > zero, hn::Neg(v[i]));
        const Real vote =
            hn::IfThenElse(v[i] <= zero, all(0.6F) * v[i], hn::IfThenElse(rise[i] > steepest, v[i], in_front));
        lean = hn::MulAdd(hat[0][position(i, 0)] * hat[1][position(i, 1)] * hat[2][position(i, 2)], vote, lean);
    }
    const Mask at_back = hn::And(sheet, lean > zero);
#pragma GCC unroll 27
    for (int i = 0; i < kSamples; ++i) {
        const Mask behind = rise[i] > steepest;
        const Mask flip_for_back = hn::Or(v[i] < zero, hn::AndNot(behind, rise[i] > zero));
        const Mask flip = hn::Or(hn::And(at_back, flip_for_back), hn::AndNot(at_back, behind));
        v[i] = hn::IfThenElse(flip, hn::Neg(v[i]), v[i]);
    }
    return sheet;
}

/// The weighted mean of the differences along `axis`, without those beyond `limit`.
/// Clears `known` in the lanes where none is left.
HWY_INLINE Real slope_along(int axis, const Real* v, const Real (*spline)[3], Real offset, Real limit, Mask& known) {
    const int across = (axis + 1) % 3;
    const int other = (axis + 2) % 3;
    Real sums[2] = {all(0), all(0)};
    Real weights[2] = {all(0), all(0)};
#pragma GCC unroll 9
    for (int line = 0; line < 9; ++line) {
        const Real weight = spline[across][line % 3] * spline[other][line / 3];
        const int start = line % 3 * kStep[across] + line / 3 * kStep[other];
#pragma GCC unroll 2
        for (int edge = 0; edge < 2; ++edge) {
            const Real difference = v[start + (edge + 1) * kStep[axis]] - v[start + edge * kStep[axis]];
            const Real counted = hn::IfThenElseZero(hn::Abs(difference) <= limit, weight);
            sums[edge] = hn::MulAdd(counted, difference, sums[edge]);
            weights[edge] = weights[edge] + counted;
        }
    }
    const Real after = all(0.5F) + offset;
    const Real before = all(0.5F) - offset;
    const Real total = hn::MulAdd(before, weights[0], after * weights[1]);
    known = hn::And(known, total > all(1e-3F));
    return hn::MulAdd(before, sums[0], after * sums[1]) / hn::Max(total, all(1e-3F));
}

/// A plain loop over all lanes, which the compiler turns into vector instructions.
HWY_INLINE void interpolate(float clamp, Stencils& stencils) {
    for (int lane = 0; lane < Stencils::kLanes; ++lane) {
        float v[kSamples];
#pragma GCC unroll 27
        for (int i = 0; i < kSamples; ++i) v[i] = stencils.values[i][lane];
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; ++axis)
#pragma GCC unroll 27
            for (int i = 0; i < kSamples; ++i)
                if (position(i, axis) < 2) v[i] = stencils.within[axis][lane] < 0.5F ? v[i + kStep[axis]] : v[i];
        const Cube<2> corners{v[0], v[1], v[3], v[4], v[9], v[10], v[12], v[13]};
        const float value =
            trilinear(corners, {stencils.within[0][lane], stencils.within[1][lane], stencils.within[2][lane]});
        stencils.distance[lane] = largest_magnitude(corners) < clamp ? value : std::numeric_limits<float>::quiet_NaN();
    }
}

}  // namespace

HWY_FLATTEN void place_stencils(const Volume& __restrict volume, std::span<const Vec3> points,
                                Stencils& __restrict stencils) {
    const Cell lowest = lesser(volume.first + 1, volume.last);
    const Cell highest = greater(volume.last - 1, lowest);
    double coordinates[3][Stencils::kLanes] = {};
    for (std::size_t lane = 0; lane < points.size(); ++lane)
        coordinates[0][lane] = points[lane].x, coordinates[1][lane] = points[lane].y,
        coordinates[2][lane] = points[lane].z;
    for (int lane = 0; lane < Stencils::kLanes; ++lane) {
        const Place place = locate(volume, {coordinates[0][lane], coordinates[1][lane], coordinates[2][lane]});
        int at_edge = place.outside ? 1 : 0;
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; ++axis) {
            const int nearest = place.cell[axis] + (place.within[axis] < 0.5F ? 0 : 1);
            const int middle = std::min(std::max(nearest, lowest[axis]), highest[axis]);
            at_edge |= nearest ^ middle;
            stencils.first[axis][lane] = middle - 1;
            stencils.offset[axis][lane] = static_cast<float>(place.cell[axis] - middle) + place.within[axis];
            stencils.within[axis][lane] = place.within[axis];
        }
        stencils.at_edge[lane] = at_edge;
    }
}

HWY_FLATTEN void read_stencils(const Volume& volume, Stencils& stencils, int count) {
    interpolate(volume.clamp, stencils);
    const Tag tag;
    const auto per_voxel = static_cast<float>(volume.per_voxel);
    const Real steepest = all(1.004F + 2 * static_cast<float>(volume.info.value_error) * per_voxel);
    for (int lane = 0; lane < count; lane += static_cast<int>(hn::Lanes(tag))) {
        Real v[kSamples];
        for (int i = 0; i < kSamples; ++i) v[i] = hn::Load(tag, &stencils.values[i][lane]) * all(per_voxel);
        Real offset[3];
        for (int axis = 0; axis < 3; ++axis) offset[axis] = hn::Load(tag, &stencils.offset[axis][lane]);
        const Mask sheet = mend_sheets(v, offset, steepest);

        // Each clamped sample gets its own huge value, so that no difference with it passes the limit.
        const Real limit = hn::IfThenElse(sheet, steepest + all(0.1F), all(1e15F));
#pragma GCC unroll 27
        for (int i = 0; i < kSamples; ++i)
            v[i] = hn::IfThenElse(hn::Abs(v[i]) < all(volume.clamp * per_voxel), v[i], all(1e16F * (i + 1)));

        Real spline[3][3];
        for (int axis = 0; axis < 3; ++axis) {
            const Real t = offset[axis] = hn::Min(hn::Max(offset[axis], all(-0.5F)), all(0.5F));
            spline[axis][0] = all(0.5F) * (all(0.5F) - t) * (all(0.5F) - t);
            spline[axis][1] = all(0.75F) - t * t;
            spline[axis][2] = all(0.5F) * (all(0.5F) + t) * (all(0.5F) + t);
        }
        Mask known = hn::FirstN(tag, Stencils::kLanes);
        Real slope[3];
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; ++axis) slope[axis] = slope_along(axis, v, spline, offset[axis], limit, known);
        const Real length = hn::Sqrt(slope[0] * slope[0] + slope[1] * slope[1] + slope[2] * slope[2]);
        known = hn::And(known, length > all(1e-3F));
        for (int axis = 0; axis < 3; ++axis)
            hn::Store(hn::IfThenElseZero(known, slope[axis] / length), tag, &stencils.normal[axis][lane]);
    }
}

}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln {

void place_stencils(const Volume& volume, std::span<const Vec3> points, Stencils& stencils) {
    KILN_SIMD_DISPATCH(place_stencils)(volume, points, stencils);
}

void read_stencils(const Volume& volume, Stencils& stencils, int count) {
    KILN_SIMD_DISPATCH(read_stencils)(volume, stencils, count);
}

}  // namespace kiln
#endif
