#include "self_check.h"

#define MODES(to, x, nearest, zero, up, down)                                            \
  CHECK(convert_##to##_rte(HIDE(x)) == nearest && convert_##to##_rtz(HIDE(x)) == zero && \
        convert_##to##_rtp(HIDE(x)) == up && convert_##to##_rtn(HIDE(x)) == down)

TEST(rounding_to_integers) {
  MODES(int, 2.5f, 2, 2, 3, 2);
  MODES(char, -3.5, -4, -3, -3, -4);
  MODES(ulong, 0.75h, 1, 0, 1, 0);
  MODES(uchar_sat, 255.5f, 255, 255, 255, 255);
  MODES(long_sat, -0.5, 0, 0, 0, -1);
  CHECK(convert_short(HIDE(-1.9f)) == -1);
}

TEST(rounding_to_reals) {
  MODES(float, 0x1000003, 0x1000004p0f, 0x1000002p0f, 0x1000004p0f, 0x1000002p0f);
  MODES(float, -0x1000001l, -0x1p24f, -0x1p24f, -0x1p24f, -0x1000002p0f);
  MODES(float, UINT_MAX, 0x1p32f, 0x1.fffffep31f, 0x1p32f, 0x1.fffffep31f);
  MODES(double, ULONG_MAX, 0x1p64, 0x1.fffffffffffffp63, 0x1p64, 0x1.fffffffffffffp63);
  MODES(float, 1e300, INFINITY, FLT_MAX, INFINITY, FLT_MAX);
  MODES(float, -1e-300, 0, 0, 0, -0x1p-149f);
  MODES(half, (short)2049, 2048, 2048, 2050, 2048);
  MODES(half, 1e6f, INFINITY, HALF_MAX, INFINITY, HALF_MAX);
  // Rounding through float would lose the last bit, and then the tie would go down.
  MODES(half, 0x1.0020000001p0, 0x1.004p0f, 1, 0x1.004p0f, 1);
}

TEST(saturation) {
  CHECK_ALL(convert_int4_sat(HIDE((float4)(NAN, 0x1p31f, -INFINITY, 0x1.fffffep30f))) ==
            (int4)(0, INT_MAX, INT_MIN, 0x7fffff80));
  CHECK_ALL(convert_ulong3_sat(HIDE((double3)(NAN, 0x1p64, -1))) == (ulong3)(0, ULONG_MAX, 0));
  CHECK_ALL(convert_long2_sat(HIDE((half2)(NAN, INFINITY))) == (long2)(0, LONG_MAX));
#ifndef __SPIRV__  // clang 22 takes the operand for unsigned.
  CHECK_ALL(convert_char4_sat(HIDE((int4)(-129, -128, 127, 128))) == (char4)(-128, -128, 127, 127));
#endif
  CHECK_ALL(convert_uint2_sat(HIDE((long2)(-1, 1l << 32))) == (uint2)(0, UINT_MAX));
  CHECK_ALL(convert_long2_sat(HIDE((ulong2)(5, ULONG_MAX))) == (long2)(5, LONG_MAX));
  CHECK_ALL(convert_ulong2_sat(HIDE((char2)(-1, 127))) == (ulong2)(0, 127));
  CHECK_ALL(convert_uchar2(HIDE((int2)(-1, 258))) == (uchar2)(255, 2));
}

constant short primes[] = {2, 3, 5, 7, 11, 13, 17, 19};

TEST(loads_and_stores) {
  CHECK_ALL(vload3(HIDE(1), primes + 1) == (short3)(11, 13, 17));
  uchar bytes[8] = {0};
  vstore3(HIDE((uchar3)(1, 2, 3)), HIDE(1), bytes);
  CHECK_ALL(vload8(0, bytes) == (uchar8)(0, 0, 0, 1, 2, 3, 0, 0));

  global ushort *bits = (global ushort *)memory + 64 * get_group_id(0);
  global half *halves = (global half *)bits;
  vstorea_half3_rtp(HIDE((float3)(1.0001f, -2, 1e-10f)), 1, halves);
  vstore_half_rtz(HIDE(1e9), 3, halves);
  CHECK_ALL(vload8(0, bits) == (ushort8)(0, 0, 0, 0x7bff, 0x3c01, 0xc000, 1, 0));
  CHECK_ALL(vload_half3(1, halves) == (float3)(65504, 0x1.004p0f, -2));
#ifndef __SPIRV__  // clang 22 writes vload_half3.
  CHECK_ALL(vloada_half3(1, halves) == (float3)(0x1.004p0f, -2, 0x1p-24f));
#endif
}
