// Maths functions that use a GPU's own instructions. Code that is tuned for one links these ahead of the library's.
#pragma clang fp contract(off)

#define INLINE __attribute__((always_inline))

INLINE double __nv_rsqrt(double x) { return __nvvm_rsqrt_approx_d(x); }

INLINE float __nv_exp2f(float x) { return __nvvm_ex2_approx_f(x); }

// exp(x) = 2^k * 2^r. k stays the exponent of a normal number, so a result beyond those comes from a large r.
INLINE float __nv_expf(float x) {
  const float log2_e = 0x1.715476p+0f, log2_e_tail = 0x1.4ae0cp-26f;
  // Rounds to an integer, and leaves its biased form in the low bits.
  const float rounder = 0x1.8p23f + 127;
  float shifted = __builtin_fmaf(__builtin_fminf(__builtin_fmaxf(x, -87), 88), log2_e, rounder);
  float r = __builtin_fmaf(x, log2_e_tail, __builtin_fmaf(x, log2_e, rounder - shifted));
  return __nvvm_ex2_approx_ftz_f(r) * __builtin_bit_cast(float, __builtin_bit_cast(unsigned, shifted) << 23);
}
