// The lane operations for a plain float, on the CPU or in a CUDA thread. The names are Highway's.
// Included inside a namespace, and so without a guard.

#undef KILN_LANES
#ifdef __CUDACC__
#define KILN_LANES __host__ __device__ __forceinline__
#else
#define KILN_LANES inline
#endif

struct FloatTag {};

// NOLINTBEGIN(readability-identifier-naming)
KILN_LANES float Set(FloatTag /*tag*/, float value) { return value; }
KILN_LANES float Zero(FloatTag /*tag*/) { return 0; }
KILN_LANES float Neg(float a) { return -a; }
KILN_LANES float Abs(float a) { return fabsf(a); }
KILN_LANES float Sqrt(float a) { return sqrtf(a); }
KILN_LANES float Min(float a, float b) { return fminf(a, b); }
#ifdef __CUDA_ARCH__
KILN_LANES float Max(float a, float b) { return fmaxf(a, b); }
#else
KILN_LANES float Max(float a, float b) { return a > b ? a : b; }  // fmaxf would be a library call.
#endif
KILN_LANES float IfThenElse(bool choice, float a, float b) { return choice ? a : b; }
// NOLINTEND(readability-identifier-naming)
KILN_LANES float fused(float a, float b, float c) {
#ifdef __CUDA_ARCH__
    return fmaf(a, b, c);
#else
    // Here floats only cull, with a margin for rounding, and fmaf would be a library call.
    return a * b + c;
#endif
}
