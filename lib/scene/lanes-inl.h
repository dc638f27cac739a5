// A vector of doubles for the kernels. Highway includes this once for each target.
#if defined(KILN_SCENE_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef KILN_SCENE_LANES_INL_H
#undef KILN_SCENE_LANES_INL_H
#else
#define KILN_SCENE_LANES_INL_H
#endif

#include <hwy/highway.h>

#include "scene/kernels.h"

HWY_BEFORE_NAMESPACE();
namespace kiln::scene::HWY_NAMESPACE {

#include "core/masks-inl.h"

using Doubles = hn::ScalableTag<double>;
using Real = hn::Vec<Doubles>;
inline constexpr int kStep = static_cast<int>(hn::MaxLanes(Doubles()));

HWY_INLINE Real all(double value) { return hn::Set(Doubles(), value); }
HWY_INLINE Real load(const double* from) { return hn::LoadU(Doubles(), from); }
HWY_INLINE void store(Real value, double* to) { hn::StoreU(value, Doubles(), to); }
HWY_INLINE Real positive_part(Real value) { return hn::Max(value, all(0)); }
HWY_INLINE Real saturate(Real value) { return hn::Min(positive_part(value), all(1)); }
HWY_INLINE Real square(Real value) { return value * value; }

struct Real3 {
    Real x, y, z;
};

HWY_INLINE Real3 load(const Points& points, int i, const Vec3& origin) {
    return {load(points.x + i) - all(origin.x), load(points.y + i) - all(origin.y), load(points.z + i) - all(origin.z)};
}
HWY_INLINE Real dot(const Real3& a, const Real3& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
HWY_INLINE Real dot(const Real3& a, const Vec3& b) { return dot(a, Real3{all(b.x), all(b.y), all(b.z)}); }

}  // namespace kiln::scene::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
