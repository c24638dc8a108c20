// The maths and common functions that take only a few instructions, and the native_ ones.
#include "builtin.h"

#define WITH_SCALARS(N, T)                                             \
  WITH_SCALAR_SECOND(N, T, fmin, T)                                    \
  WITH_SCALAR_SECOND(N, T, fmax, T)                                    \
  BUILTIN T##N mix(T##N x, T##N y, T a) { return mix(x, y, (T##N)a); } \
  BUILTIN T##N step(T edge, T##N x) { return step((T##N)edge, x); }    \
  BUILTIN T##N smoothstep(T low, T high, T##N x) { return smoothstep((T##N)low, (T##N)high, x); }

#define ARITHMETIC(T, ...)                                                            \
  DEFINE_1(T, fabs, T, FABS(x))                                                       \
  DEFINE_1(T, floor, T, FLOOR(x))                                                     \
  DEFINE_1(T, ceil, T, __builtin_elementwise_ceil(x))                                 \
  DEFINE_1(T, trunc, T, __builtin_elementwise_trunc(x))                               \
  DEFINE_1(T, rint, T, RINT(x))                                                       \
  DEFINE_1(T, sqrt, T, SQRT(x))                                                       \
  DEFINE_2(T, copysign, T, T, COPYSIGN(x, y))                                         \
  DEFINE_2(T, fmin, T, T, FMIN(x, y))                                                 \
  DEFINE_2(T, fmax, T, T, FMAX(x, y))                                                 \
  DEFINE_3(T, fma, T, FMA(x, y, z))                                                   \
  DEFINE_3(T, mad, T, FMA(x, y, z))                                                   \
  DEFINE_1(T, nan, UNSIGNED(T), (T)NAN)                                               \
  DEFINE_1(T, degrees, T, x * (T)(180 / M_PI))                                        \
  DEFINE_1(T, radians, T, x * (T)(M_PI / 180))                                        \
  DEFINE_1(T, sign, T, x != x ? (T)0 : COPYSIGN((T)(x != 0), x))                      \
  DEFINE_2(T, step, T, T, (T) !(y < x))                                               \
  DEFINE_3(T, mix, T, FMA((T)(y - x), z, x))                                          \
  HELPER T hermite(T t) { return t * t * FMA((T)-2, t, (T)3); }                       \
  DEFINE_3(T, smoothstep, T, hermite(FMIN(FMAX((T)((z - x) / (y - x)), (T)0), (T)1))) \
  EACH_VECTOR_WIDTH(WITH_SCALARS, T)
EACH_REAL(ARITHMETIC)

#define NATIVE_1(name, value) DEFINE_1(float, native_##name, float, value)
#define NATIVE_2(name, value) DEFINE_2(float, native_##name, float, float, value)

NATIVE_1(sqrt, __nvvm_sqrt_approx_f(x))
NATIVE_1(rsqrt, __nvvm_rsqrt_approx_f(x))
NATIVE_2(divide, __nvvm_div_approx_f(x, y))
NATIVE_1(recip, native_divide(1.0f, x))
NATIVE_1(exp2, __nvvm_ex2_approx_f(x))
NATIVE_1(exp, native_exp2(x * M_LOG2E_F))
NATIVE_1(exp10, native_exp2(x * (float)(M_LN10 / M_LN2)))
NATIVE_1(log2, __nvvm_lg2_approx_f(x))
NATIVE_1(log, native_log2(x) * M_LN2_F)
NATIVE_1(log10, native_log2(x) * (float)(M_LN2 / M_LN10))
NATIVE_2(powr, native_exp2(y * native_log2(x)))
NATIVE_1(sin, __nvvm_sin_approx_f(x))
NATIVE_1(cos, __nvvm_cos_approx_f(x))
NATIVE_1(tan, native_sin(x) / native_cos(x))
