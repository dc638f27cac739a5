// What Highway lacks for masks, or does slowly. Included once for each target, inside a namespace, and so without a
// guard.

namespace hn = hwy::HWY_NAMESPACE;

/// One bit for each of up to 16 lanes, the first lane lowest.
template <class D>
HWY_INLINE std::uint64_t bits_of(D d, hn::Mask<D> mask) {
    std::uint8_t bytes[8] = {};
    StoreMaskBits(d, mask, bytes);
    return MaxLanes(D()) > 8 ? bytes[0] | bytes[1] << 8 : bytes[0];
}

/// The chosen 32-bit lanes, moved to the front. Highway's CompressStore is microcoded on AMD, and on AVX2 GCC makes its
/// Compress copy a table at every call.
template <class D>
HWY_INLINE hn::Vec<D> packed([[maybe_unused]] D d, hn::Vec<D> values, hn::Mask<D> choice) {
#if HWY_TARGET == HWY_AVX2
    static constexpr auto kOrders = [] {
        std::array<std::array<std::uint8_t, 8>, 256> orders{};
        for (unsigned bits = 0; bits < orders.size(); ++bits)
            for (std::uint8_t lane = 0, count = 0; lane < 8; ++lane)
                if ((bits >> lane & 1) != 0) orders[bits][count++] = lane;
        return orders;
    }();
    const auto order = LoadU(hn::Rebind<std::uint8_t, D>(), kOrders[bits_of(d, choice)].data());
    return TableLookupLanes(values, IndicesFromVec(d, PromoteTo(hn::RebindToUnsigned<D>(), order)));
#else
    return Compress(values, choice);
#endif
}
