// Included once for each Highway target, inside its namespace, and so without a guard.

#include "core/masks-inl.h"

#undef KILN_LANES
#define KILN_LANES HWY_INLINE

using hn::Set;
using hn::Zero;

/// a * b + c, rounded once on every target. Highway's scalar MulAdd rounds twice.
template <class V>
KILN_LANES V fused(V a, V b, V c) {
#if HWY_TARGET == HWY_SCALAR
    return V(std::fma(a.raw, b.raw, c.raw));
#else
    return MulAdd(a, b, c);
#endif
}
