#include "bake/sign/thicken.h"

#include <bit>
#include <cmath>
#include <limits>
#include <vector>

#include "core/simd.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "bake/sign/thicken.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {
namespace {

#include "bake/distance/descent-inl.h"

using V = hn::Vec<Wide>;

// In voxels; above the rounding of a distance to the largest triangle.
constexpr float kRounding = 2e-4F;

/// A sample straight behind a face is marked even where another face is nearer, or a wall would leak where it meets a
/// floor. One that is off to the side is marked unless it is in front of its nearest face: that seals folds and rims,
/// and leaves the air around an outer corner alone.
template <Backing kBacking>
struct Behind {
    /// A cheap bound on `marks`. Most sheets of a level have solid behind them already.
    static HWY_INLINE auto may_mark(const DistanceJob& job, List list, const Point<V>& sample) {
        const Wide d;
        auto behind = FirstN(d, 0);
        for (const std::uint32_t candidate : list) {
            const V height =
                coordinate(d, job.triangles[candidate].w, from_anchor(d, job.triangles[candidate], sample));
            behind = Or(behind, And(height<Set(d, -kRounding), height> Set(d, -job.limit)));
        }
        return behind;
    }

    static HWY_INLINE auto marks(const DistanceJob& job, List list, const Point<V>& sample) {
        const Wide d;
        const V zero = Zero(d);
        const V one = Set(d, 1.0F);
        V nearest_rank = Set(d, kFar);
        V nearest_verdict = zero;  // Positive where it marks the sample; negative where it forbids that.
        Point<V> nearest_normal{zero, zero, zero};
        V marker_rank = Set(d, kFar);  // Negative where straight behind.
        Point<V> marker_normal{zero, zero, zero};
        for (const std::uint32_t candidate : list) {
            const FramedTriangle& t = job.triangles[candidate];
            const Point<V> normal{Set(d, t.w.x), Set(d, t.w.y), Set(d, t.w.z)};
            const Separation<V> apart = separation(d, t, sample);
            const V squared = apart.squared_length();
            const auto behind = apart.w < Set(d, -kRounding);
            const auto straight = Abs(apart.across) + Abs(apart.along) <= Set(d, kRounding);
            const V cell_reach = reach_along(grid_vector(d, t, apart), Point<V>{one, one, one});
            const auto marked = And(behind, squared <= cell_reach + Set(d, 5 * kRounding));

            // Of faces that share the nearest edge, the one seen most squarely knows the side; a front wins a tie.
            const V rank = fused(Abs(apart.w), Set(d, -0.01F), squared) + IfThenElseZero(behind, Set(d, 5 * kRounding));
            const auto nearer = rank < nearest_rank;
            const V in_front = kBacking == Backing::kSheet ? Neg(one) : IfThenElseZero(straight, Neg(one));
            nearest_rank = Min(rank, nearest_rank);
            nearest_verdict =
                IfThenElse(nearer, IfThenElse(behind, IfThenElseZero(marked, one), in_front), nearest_verdict);
            nearest_normal = chosen(nearer, normal, nearest_normal);

            const V as_marker = squared - IfThenElseZero(straight, Set(d, 4.0F));
            const auto better = And(marked, as_marker < marker_rank);
            marker_rank = IfThenElse(better, as_marker, marker_rank);
            marker_normal = chosen(better, normal, marker_normal);
        }
        const V facing = fused(nearest_normal.x, marker_normal.x,
                               fused(nearest_normal.y, marker_normal.y, nearest_normal.z * marker_normal.z));
        const auto opposed = facing < Set(d, -0.7F);
        const auto forbidden = nearest_verdict < zero;
        // Past the far face of a two-sided wall, a sheet leaves the marking to the side that was chosen for that wall.
        // On a curved thin wall the chosen side changes somewhere, and there both must mark.
        if constexpr (kBacking == Backing::kSheet) {
            return Or(nearest_verdict > zero, AndNot(And(forbidden, opposed), marker_rank < zero));
        } else {
            return Or(marker_rank < zero, AndNot(AndNot(opposed, forbidden), marker_rank < Set(d, kFar)));
        }
    }
};

struct WithinLimit {
    static HWY_INLINE auto may_mark(const DistanceJob& /*job*/, List /*list*/, const Point<V>& /*sample*/) {
        return FirstN(Wide(), 16);
    }

    static HWY_INLINE auto marks(const DistanceJob& job, List list, const Point<V>& sample) {
        const Wide d;
        V least = Set(d, kFar);
        for (const std::uint32_t candidate : list)
            least = Min(least, separation(d, job.triangles[candidate], sample).squared_length());
        return least <= Set(d, job.limit * job.limit);
    }
};

template <class Rule>
struct Marker {
    static constexpr bool kOnlyNearest = false;
    const DistanceJob& job;
    TileBits& inside;

    bool needs_split(const Block& block, List list) const {
        if (inside.all_set(block.first, block.size.x)) return false;
        if (block.size.x > 4) return true;
        alignas(64) static constexpr float kX[16] = {0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3};
        alignas(64) static constexpr float kY[16] = {0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3};
        const Wide d;
        const Vec3f first = job.first + Vec3f(block.first);
        for (int z = 0; z < 4; ++z) {
            std::uint64_t layer = 0;
            std::uint64_t* rows = &inside.rows[block.first.y + kTileSide * (block.first.z + z)];
            for (int y = 0; y < 4; ++y) layer |= (rows[y] >> block.first.x & 15) << 4 * y;
            for (std::size_t i = 0; i < 16; i += Lanes(d)) {
                const Point<V> sample{Load(d, kX + i) + Set(d, first.x), Load(d, kY + i) + Set(d, first.y),
                                      Set(d, first.z + z)};
                if ((bits_of(d, Rule::may_mark(job, list, sample)) << i & ~layer) != 0)
                    layer |= bits_of(d, Rule::marks(job, list, sample)) << i;
            }
            for (int y = 0; y < 4; ++y) rows[y] |= (layer >> 4 * y & 15) << block.first.x;
        }
        return false;
    }
};

template <class Rule>
void mark(const DistanceJob& job, TileBits& inside) {
    Marker<Rule> marker{job, inside};
    Descent(job, marker).run();
}

void mark_layer_behind(const DistanceJob& job, Backing backing, TileBits& inside) {
    (backing == Backing::kSheet ? mark<Behind<Backing::kSheet>> : mark<Behind<Backing::kThinWall>>)(job, inside);
}
void mark_near(const DistanceJob& job, TileBits& inside) { mark<WithinLimit>(job, inside); }

}  // namespace
}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln {

void mark_behind(const DistanceJob& job, Backing backing, TileBits& inside) {
    KILN_SIMD_DISPATCH(mark_layer_behind)(job, backing, inside);
}
void mark_within_limit(const DistanceJob& job, TileBits& inside) { KILN_SIMD_DISPATCH(mark_near)(job, inside); }

}  // namespace kiln
#endif
