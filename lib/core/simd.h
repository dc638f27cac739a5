#pragma once

// Chooses among the copies of a function that Highway compiles. Include this before any Highway header.
// Highway's own dispatch needs its shared library, which calibrates a timer for 4 ms in every process.

#include <string_view>
#include <vector>

// Only targets with a fused multiply-add are worth a copy: the others could not round alike.
#define HWY_BROKEN_EMU128 1
#define HWY_DISABLED_TARGETS (~(HWY_SCALAR | HWY_AVX2 | HWY_AVX3))
// Highway's assertions, which debug and sanitizer builds turn on, need its shared library too.
#define HWY_IS_DEBUG_BUILD 0

namespace kiln {

enum class SimdTarget { kScalar, kAvx2, kAvx512 };

std::string_view name_of(SimdTarget target);

/// The targets that this processor runs, slowest first.
std::vector<SimdTarget> supported_simd_targets();

/// The fastest supported target, or the one that the variable SDFKILN_SIMD or `use_simd_target` names.
SimdTarget simd_target();
void use_simd_target(SimdTarget target);

}  // namespace kiln

/// The copy of `HWY_NAMESPACE::function` for `simd_target()`.
#ifdef __x86_64__
#define KILN_SIMD_DISPATCH(function)                                          \
    (::kiln::simd_target() == ::kiln::SimdTarget::kAvx512 ? &N_AVX3::function \
     : ::kiln::simd_target() == ::kiln::SimdTarget::kAvx2 ? &N_AVX2::function \
                                                          : &N_SCALAR::function)
#else
#define KILN_SIMD_DISPATCH(function) (&N_SCALAR::function)
#endif
