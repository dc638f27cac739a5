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

/// The chosen lanes, moved to the front. On AVX2, GCC makes Highway's Compress copy its table at every call.
template <class D>
KILN_LANES hn::Vec<D> packed([[maybe_unused]] D d, hn::Vec<D> values, hn::Mask<D> choice) {
#if HWY_TARGET == HWY_AVX2
    static constexpr auto kOrders = [] {
        std::array<std::array<std::uint8_t, 8>, 256> orders{};
        for (unsigned bits = 0; bits < orders.size(); ++bits)
            for (std::uint8_t lane = 0, count = 0; lane < 8; ++lane)
                if ((bits >> lane & 1) != 0) orders[bits][count++] = lane;
        return orders;
    }();
    const auto order = LoadU(hn::Rebind<std::uint8_t, D>(), kOrders[bits_of(d, choice)].data());
    return TableLookupLanes(values, IndicesFromVec(d, PromoteTo(d, order)));
#else
    return Compress(values, choice);
#endif
}
