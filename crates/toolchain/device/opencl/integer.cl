// Integer functions.
#include "builtin.h"

// Types that hold any product of two values, plus a third.
#define WIDE_char int
#define WIDE_uchar uint
#define WIDE_short int
#define WIDE_ushort uint
#define WIDE_int long
#define WIDE_uint ulong
#define WIDE_long __int128
#define WIDE_ulong unsigned __int128

#define INTEGER_FUNCTIONS(T, U, W)                                \
  DEFINE_1(U, abs, T, x < 0 ? -(U)x : (U)x)                       \
  DEFINE_2(U, abs_diff, T, T, (U)MAX(x, y) - (U)MIN(x, y))        \
  DEFINE_2(T, add_sat, T, T, __builtin_elementwise_add_sat(x, y)) \
  DEFINE_2(T, sub_sat, T, T, __builtin_elementwise_sub_sat(x, y)) \
  DEFINE_2(T, hadd, T, T, (x & y) + ((x ^ y) >> 1))               \
  DEFINE_2(T, rhadd, T, T, (x | y) - ((x ^ y) >> 1))              \
  DEFINE_1(T, clz, T, __builtin_clzg((U)x, BITS(T)))              \
  DEFINE_1(T, ctz, T, __builtin_ctzg((U)x, BITS(T)))              \
  DEFINE_1(T, popcount, T, __builtin_popcountg((U)x))             \
  DEFINE_2(T, rotate, T, T, __builtin_elementwise_fshl(x, x, y))  \
  DEFINE_2(T, mul_hi, T, T, (W)x * y >> BITS(T))                  \
  DEFINE_3(T, mad_hi, T, (U)mul_hi(x, y) + (U)z)                  \
  DEFINE_3(T, mad_sat, T, MIN(MAX((W)x * y + z, (W)INTEGER_MIN(T)), (W)INTEGER_MAX(T)))

#define FOR_TYPE(T, ...) INTEGER_FUNCTIONS(T, UNSIGNED(T), WIDE_##T)
EACH_INTEGER(FOR_TYPE)

#define UPSAMPLE(R, T) DEFINE_2(R, upsample, T, UNSIGNED(T), (UNSIGNED(R))x << BITS(T) | y)
UPSAMPLE(short, char)
UPSAMPLE(ushort, uchar)
UPSAMPLE(int, short)
UPSAMPLE(uint, ushort)
UPSAMPLE(long, int)
UPSAMPLE(ulong, uint)

// The result is unspecified for factors beyond 24 bits, so the plain product serves.
#define FAST_PRODUCTS(T)                      \
  DEFINE_2(T, mul24, T, T, (uint)x * (uint)y) \
  DEFINE_3(T, mad24, T, (uint)x * (uint)y + (uint)z)
FAST_PRODUCTS(int)
FAST_PRODUCTS(uint)
