// The maths functions that the shared library computes, and their half_ forms. Halves are computed as floats.
#include "builtin.h"
#include <math.h>

#define EACH_PRECISION(M, name, prefix) \
  M(half, name, prefix##name##f) M(float, name, prefix##name##f) M(double, name, prefix##name)

#define UNARY(T, name, function) DEFINE_1(T, name, T, function(x))
#define BINARY(T, name, function) DEFINE_2(T, name, T, T, function(x, y))
#define TO_INT(T, name, function) DEFINE_1(int, name, T, function(x))
#define WITH_INT(T, name, function) DEFINE_2(T, name, T, int, function(x, y))

EACH_PRECISION(UNARY, exp, __nv_)
EACH_PRECISION(UNARY, exp2, __nv_)
EACH_PRECISION(UNARY, exp10, __nv_)
EACH_PRECISION(UNARY, expm1, __nv_)
EACH_PRECISION(UNARY, log, __nv_)
EACH_PRECISION(UNARY, log2, __nv_)
EACH_PRECISION(UNARY, log10, __nv_)
EACH_PRECISION(UNARY, log1p, __nv_)
EACH_PRECISION(UNARY, logb, __nv_)
EACH_PRECISION(TO_INT, ilogb, __wl_)

EACH_PRECISION(BINARY, pow, __nv_)
EACH_PRECISION(BINARY, powr, __wl_)
EACH_PRECISION(WITH_INT, pown, __wl_)
EACH_PRECISION(WITH_INT, rootn, __wl_)
EACH_PRECISION(UNARY, rsqrt, __nv_)
EACH_PRECISION(UNARY, cbrt, __nv_)
EACH_PRECISION(BINARY, hypot, __nv_)

EACH_PRECISION(UNARY, sin, __nv_)
EACH_PRECISION(UNARY, cos, __nv_)
EACH_PRECISION(UNARY, tan, __nv_)
EACH_PRECISION(UNARY, sinpi, __nv_)
EACH_PRECISION(UNARY, cospi, __nv_)
EACH_PRECISION(UNARY, tanpi, __wl_)
EACH_PRECISION(UNARY, asin, __nv_)
EACH_PRECISION(UNARY, acos, __nv_)
EACH_PRECISION(UNARY, atan, __nv_)
EACH_PRECISION(BINARY, atan2, __nv_)
EACH_PRECISION(UNARY, asinpi, __wl_)
EACH_PRECISION(UNARY, acospi, __wl_)
EACH_PRECISION(UNARY, atanpi, __wl_)
EACH_PRECISION(BINARY, atan2pi, __wl_)

EACH_PRECISION(UNARY, sinh, __nv_)
EACH_PRECISION(UNARY, cosh, __nv_)
EACH_PRECISION(UNARY, tanh, __nv_)
EACH_PRECISION(UNARY, asinh, __nv_)
EACH_PRECISION(UNARY, acosh, __nv_)
EACH_PRECISION(UNARY, atanh, __nv_)

EACH_PRECISION(UNARY, erf, __nv_)
EACH_PRECISION(UNARY, erfc, __nv_)
EACH_PRECISION(UNARY, tgamma, __nv_)
EACH_PRECISION(UNARY, lgamma, __nv_)

EACH_PRECISION(UNARY, round, __nv_)
EACH_PRECISION(BINARY, fmod, __nv_)
EACH_PRECISION(BINARY, remainder, __nv_)
EACH_PRECISION(BINARY, fdim, __nv_)
EACH_PRECISION(BINARY, maxmag, __wl_)
EACH_PRECISION(BINARY, minmag, __wl_)
EACH_PRECISION(WITH_INT, ldexp, __nv_)
#define LDEXP_BY_SCALAR(T, ...) EACH_VECTOR_WIDTH(WITH_SCALAR_SECOND, T, ldexp, int)
EACH_REAL(LDEXP_BY_SCALAR)

HELPER half next_half(half x, half toward) {
  if (x != x || toward != toward) return x + toward;
  if (x == toward) return toward;
  if (x == 0) return COPYSIGN(AS(half, (short)1), toward);
  return AS(half, (short)(AS(short, x) + ((x < toward) == (x > 0) ? 1 : -1)));
}
BINARY(half, nextafter, next_half)
BINARY(float, nextafter, __nv_nextafterf)
BINARY(double, nextafter, __nv_nextafter)

UNARY(float, half_exp, __nv_expf)
UNARY(float, half_exp2, __nv_exp2f)
UNARY(float, half_exp10, __nv_exp10f)
UNARY(float, half_log, __nv_logf)
UNARY(float, half_log2, __nv_log2f)
UNARY(float, half_log10, __nv_log10f)
UNARY(float, half_sin, __nv_sinf)
UNARY(float, half_cos, __nv_cosf)
UNARY(float, half_tan, __nv_tanf)
UNARY(float, half_sqrt, SQRT)
UNARY(float, half_rsqrt, __nv_rsqrtf)
BINARY(float, half_powr, __wl_powrf)
DEFINE_1(float, half_recip, float, 1.0f / x)
DEFINE_2(float, half_divide, float, float, x / y)
