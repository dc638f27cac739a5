// Included once for each Highway target, inside its namespace, and so without a guard.

namespace hn = hwy::HWY_NAMESPACE;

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

/// One bit for each lane, the first lane lowest.
template <class D>
KILN_LANES std::uint32_t bits_of(D d, hn::Mask<D> mask) {
    std::uint64_t bits = 0;
    StoreMaskBits(d, mask, reinterpret_cast<std::uint8_t*>(&bits));
    return static_cast<std::uint32_t>(bits);
}
