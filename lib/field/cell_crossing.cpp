// Along a line a trilinear field is a cubic, which is monotonic between the roots of its derivative
// (Marmitt and others, "Fast and Accurate Ray-Voxel Intersection Techniques for Iso-Surface Ray Tracing", 2004).

#include "field/cell_crossing.h"

#include "field/crossing.h"
#include "field/interpolation.h"

namespace kiln {
namespace {

// In voxels. A value this small is a touch, so that rounding cannot hide a layer with no thickness.
constexpr double kTouch = 2e-6;

template <std::size_t Terms>
using Polynomial = std::array<double, Terms>;

/// `a + (start + slope * t) * (b - a)`
template <std::size_t Terms>
Polynomial<Terms + 1> mix(const Polynomial<Terms>& a, const Polynomial<Terms>& b, double start, double slope) {
    Polynomial<Terms + 1> result{};
#pragma GCC unroll 3
    for (std::size_t i = 0; i < Terms; ++i) {
        result[i] += a[i] + start * (b[i] - a[i]);
        result[i + 1] = slope * (b[i] - a[i]);
    }
    return result;
}

/// The first crossing of `gap`, which is monotonic from each of `ends` to the next.
template <class Gap>
std::optional<double> first_crossing(std::span<const double> ends, Gap&& gap) {
    if (gap(0) <= kTouch) return 0;
    double clear = 0;
    for (const double end : ends) {
        const double value = gap(end);
        if (value <= 0) return find_crossing(clear, end, kTouch, gap);
        if (value <= kTouch) return end;
        clear = end;
    }
    return {};
}

std::optional<double> cross_trilinear(const Cube<2>& v, const CellSegment& segment, double level, double per_voxel) {
    const Vec3& from = segment.start;
    const Vec3& along = segment.direction;
    const auto row = [&](int i) { return mix<1>({v[i]}, {v[i + 1]}, from.x, along.x); };
    const auto layer = [&](int i) { return mix(row(i), row(i + 2), from.y, along.y); };
    Polynomial<4> c = mix(layer(0), layer(4), from.z, along.z);
    c[0] -= level;
    const auto gap = [&](double t) { return (c[0] + t * (c[1] + t * (c[2] + t * c[3]))) * per_voxel; };

    const double length = segment.length;
    std::array<double, 3> ends{length, length, length};
    std::size_t count = 0;
    const bool may_turn = std::abs(c[1]) <= length * (2 * std::abs(c[2]) + 3 * std::abs(c[3]) * length);
    if (const double discriminant = c[2] * c[2] - 3 * c[3] * c[1]; may_turn && discriminant > 0) {
        const double q = -(c[2] + std::copysign(std::sqrt(discriminant), c[2]));
        const auto [early, late] = std::minmax({c[1] / q, q / (3 * c[3])});
        for (const double turn : {early, late})
            if (turn > 0 && turn < length) ends[count++] = turn;
    }
    return first_crossing(std::span(ends).first(count + 1), gap);
}

/// Where the field is smooth enough for cubic weights, three pieces are as good as monotonic.
std::optional<double> cross_tricubic(Cursor& cursor, const CellSegment& segment, double level) {
    const Volume& volume = cursor.volume();
    const TricubicCell cell(cursor.cube<4>(segment.cell - 1), static_cast<float>(volume.voxel));
    if (cell.is_trilinear()) return cross_trilinear(cursor.cube<2>(segment.cell), segment, level, volume.per_voxel);
    const std::array ends{segment.length / 3, segment.length * 2 / 3, segment.length};
    return first_crossing(ends, [&](double t) {
        return (cell(Vec3f(segment.start + t * segment.direction)) - level) * volume.per_voxel;
    });
}

}  // namespace

std::optional<double> cross_cell(Cursor& cursor, const CellSegment& segment, double level) {
    const Volume& volume = cursor.volume();
    if (volume.tricubic) return cross_tricubic(cursor, segment, level);
    return cross_trilinear(cursor.cube<2>(segment.cell), segment, level, volume.per_voxel);
}

}  // namespace kiln
