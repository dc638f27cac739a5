#include "core/simd.h"

#include <atomic>
#include <cstdlib>

#include <fmt/core.h>

#include "core/error.h"

namespace kiln {
namespace {

SimdTarget initial_target() {
    const std::vector<SimdTarget> supported = supported_simd_targets();
    const char* wanted = std::getenv("SDFKILN_SIMD");
    if (wanted == nullptr || *wanted == '\0') return supported.back();
    for (const SimdTarget target : supported)
        if (name_of(target) == wanted) return target;
    throw UsageError(fmt::format("SDFKILN_SIMD={} is not a target that this processor runs; unset it, or try {}",
                                 wanted, name_of(supported.back())));
}

std::atomic<SimdTarget>& chosen_target() {
    static std::atomic<SimdTarget> target = initial_target();
    return target;
}

}  // namespace

std::string_view name_of(SimdTarget target) {
    return target == SimdTarget::kAvx512 ? "avx512" : target == SimdTarget::kAvx2 ? "avx2" : "scalar";
}

std::vector<SimdTarget> supported_simd_targets() {
    std::vector<SimdTarget> targets{SimdTarget::kScalar};
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi2"))
        return targets;
    targets.push_back(SimdTarget::kAvx2);
    if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw"))
        targets.push_back(SimdTarget::kAvx512);
#endif
    return targets;
}

SimdTarget simd_target() { return chosen_target().load(std::memory_order_relaxed); }

void use_simd_target(SimdTarget target) { chosen_target() = target; }

}  // namespace kiln
