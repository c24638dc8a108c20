// flags: --use_fast_math
// The floating-point intrinsics round in the direction that they name, and fast maths uses them.
#include "expect.h"

__global__ void directed() {
  float one = opaque(1.0f), tiny = 0x1p-30f, above = 1 + 0x1p-23f, below = 1 - 0x1p-24f;
  EXPECT(__fadd_rn(one, tiny) == 1 && __fadd_ru(one, tiny) == above && __fadd_rd(-one, -tiny) == -above);
  EXPECT(__fsub_rz(one, tiny) == below && __fsub_ru(one, tiny) == 1 && signbit(__fsub_rd(one, one)));
  EXPECT(__fmaf_rd(one, -tiny, 1) == below && __fmul_ru(above * one, above) == 1 + 0x3p-23f);
  EXPECT(__fdiv_rz(one, 3) == 0x1.555554p-2f && __frcp_ru(3 * one) == 0x1.555556p-2f);
  EXPECT(__fsqrt_rd(2 * one) == 0x1.6a09e6p0f && __fsqrt_ru(2 * one) == 0x1.6a09e8p0f);
  EXPECT(__frsqrt_rn(2 * one) == 0x1.6a09e6p-1f);
  EXPECT(__dadd_ru(one, 1e-30) == 1 + 0x1p-52 && __fma_rz(one, -1e-30, 1) == 1 - 0x1p-53);
  EXPECT(__ddiv_rd(one, 3) < __drcp_ru(3 * one) && __dsqrt_rd(2 * one) < __dsqrt_ru(2 * one));
  // An explicit rounding is never fused with its neighbour.
  EXPECT(__fadd_rn(__fmul_rn(above * one, above), -1 - 0x1p-22f) == 0);
}

__global__ void conversions() {
  float x = opaque(-2.5f);
  EXPECT(__float2int_rn(x) == -2 && __float2int_rz(x) == -2 && __float2int_rd(x) == -3 && __float2int_ru(x) == -2);
  EXPECT(__float2uint_rz(x) == 0 && __double2ll_rd(x) == -3 && __float2int_rz(x * 1e20f) == INT_MIN);
  EXPECT(lroundf(x) == -3 && llrintf(x) == -2 && __saturatef(x) == 0 && __saturatef(-x) == 1);
  int odd = opaque((1 << 24) + 1);
  EXPECT(__int2float_rz(odd) == 0x1p24f && __uint2float_ru(odd) == 0x1p24f + 2);
  EXPECT(__double2float_rd(odd) == 0x1p24f && __ll2float_rd(-odd) == -0x1p24f - 2);
  EXPECT(__float_as_uint(x) == 0xc0200000 && __double2hiint(x) == int(0xc0040000) && __double2loint(x) == 0);
  EXPECT(__hiloint2double(opaque(0x3ff00000), -1) == 1 + 0xffffffffp-52);
}

__device__ bool close_to(float got, double want) { return fabs(got - want) < 1e-5 * want; }

__global__ void approximations() {
  float x = opaque(1.25f);
  double wide = x;
  EXPECT(close_to(__sinf(x), sin(wide)) && close_to(__cosf(x), cos(wide)) && close_to(__tanf(x), tan(wide)));
  EXPECT(close_to(__expf(x), exp(wide)) && close_to(__exp10f(x), exp10(wide)) && close_to(__powf(x, x), pow(wide, x)));
  EXPECT(close_to(__logf(x), log(wide)) && close_to(__log2f(x), log2(wide)) && close_to(__log10f(x), log10(wide)));
  EXPECT(close_to(__fdividef(1, x), 0.8));
  // The precise function knows that an even power is positive.
  EXPECT(isnan(powf(-x, opaque(2.0f))) && pow(-wide, opaque(2.0)) == 1.5625);
}

int main() {
  directed<<<1, 1>>>();
  conversions<<<1, 1>>>();
  approximations<<<1, 1>>>();
  return finish();
}
