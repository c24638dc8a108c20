// The maths functions under their C names, for device code.
// Each is one instruction, or a call into the device library (device/math).
#pragma once

// --use_fast_math replaces some float functions by their intrinsics.
#ifdef __CLANG_GPU_APPROX_TRANSCENDENTALS__
#define __WL_FAST_OR(fast, exact) fast
#else
#define __WL_FAST_OR(fast, exact) exact
#endif

#define __WL_FORWARD(R, name, target, parameters, arguments) \
  __WL_MATH R name parameters { return target arguments; }
#define __WL_DECLARE(R, name, parameters) \
  extern "C" __attribute__((device)) R __nv_##name parameters;
#define __WL_LIBRARY(R, name, parameters, arguments) \
  __WL_DECLARE(R, name, parameters) __WL_FORWARD(R, name, __nv_##name, parameters, arguments)
#define __WL_INSTRUCTION(R, name, parameters, arguments) \
  __WL_FORWARD(R, name, __builtin_##name, parameters, arguments)
#define __WL_APPROXIMABLE(R, name, parameters, arguments) \
  __WL_DECLARE(R, name, parameters)                       \
  __WL_FORWARD(R, name, __WL_FAST_OR(__##name, __nv_##name), parameters, arguments)

#define __WL_1(how, T, name) how(T, name, (T __x), (__x))
#define __WL_2(how, T, name) how(T, name, (T __x, T __y), (__x, __y))
#define __WL_3(how, T, name) how(T, name, (T __x, T __y, T __z), (__x, __y, __z))
#define __WL_4(how, T, name) how(T, name, (T __x, T __y, T __z, T __w), (__x, __y, __z, __w))

// A constant exponent often needs no logarithm. Each short cut is at least as accurate as pow.
#define __WL_POW(T, f, general)                                                       \
  __WL_DECLARE(T, pow##f, (T, T))                                                     \
  __WL_MATH T pow##f(T __x, T __y) {                                                  \
    _Pragma("clang fp contract(off)");                                                \
    if (__builtin_constant_p(__y)) {                                                  \
      if (__y == 1) return __x;                                                       \
      if (__y == 2) return __x * __x;                                                 \
      if (__y == 3) return __x * __x * __x;                                           \
      if (__y == -1) return 1 / __x;                                                  \
      if (__y == T(0.5)) return __x == -__builtin_inf##f() ? -__x : sqrt##f(__x + 0); \
    }                                                                                 \
    return general(__x, __y);                                                         \
  }

// `approximable` defines the functions that --use_fast_math may replace.
#define __WL_FUNCTIONS(T, f, approximable)                                            \
  __WL_1(__WL_INSTRUCTION, T, fabs##f) __WL_1(__WL_INSTRUCTION, T, sqrt##f)           \
  __WL_1(__WL_INSTRUCTION, T, floor##f) __WL_1(__WL_INSTRUCTION, T, ceil##f)          \
  __WL_1(__WL_INSTRUCTION, T, trunc##f) __WL_1(__WL_INSTRUCTION, T, rint##f)          \
  __WL_1(__WL_INSTRUCTION, T, nearbyint##f) __WL_2(__WL_INSTRUCTION, T, copysign##f)  \
  __WL_2(__WL_INSTRUCTION, T, fmin##f) __WL_2(__WL_INSTRUCTION, T, fmax##f)           \
  __WL_3(__WL_INSTRUCTION, T, fma##f)                                                 \
                                                                                      \
  __WL_1(approximable, T, sin##f) __WL_1(approximable, T, cos##f)                     \
  __WL_1(approximable, T, tan##f) __WL_1(approximable, T, exp##f)                     \
  __WL_1(approximable, T, exp10##f) __WL_1(approximable, T, log##f)                   \
  __WL_1(approximable, T, log2##f) __WL_1(approximable, T, log10##f)                  \
  approximable(void, sincos##f, (T __x, T *__s, T *__c), (__x, __s, __c))             \
                                                                                      \
  __WL_1(__WL_LIBRARY, T, exp2##f) __WL_1(__WL_LIBRARY, T, expm1##f)                  \
  __WL_1(__WL_LIBRARY, T, log1p##f) __WL_1(__WL_LIBRARY, T, logb##f)                  \
  __WL_1(__WL_LIBRARY, T, rsqrt##f) __WL_1(__WL_LIBRARY, T, round##f)                 \
  __WL_1(__WL_LIBRARY, T, cbrt##f) __WL_1(__WL_LIBRARY, T, rcbrt##f)                  \
  __WL_1(__WL_LIBRARY, T, sinpi##f) __WL_1(__WL_LIBRARY, T, cospi##f)                 \
  __WL_1(__WL_LIBRARY, T, asin##f) __WL_1(__WL_LIBRARY, T, acos##f)                   \
  __WL_1(__WL_LIBRARY, T, atan##f) __WL_2(__WL_LIBRARY, T, atan2##f)                  \
  __WL_1(__WL_LIBRARY, T, sinh##f) __WL_1(__WL_LIBRARY, T, asinh##f)                  \
  __WL_1(__WL_LIBRARY, T, cosh##f) __WL_1(__WL_LIBRARY, T, acosh##f)                  \
  __WL_1(__WL_LIBRARY, T, tanh##f) __WL_1(__WL_LIBRARY, T, atanh##f)                  \
  __WL_1(__WL_LIBRARY, T, erf##f) __WL_1(__WL_LIBRARY, T, erfinv##f)                  \
  __WL_1(__WL_LIBRARY, T, erfc##f) __WL_1(__WL_LIBRARY, T, erfcinv##f)                \
  __WL_1(__WL_LIBRARY, T, normcdf##f) __WL_1(__WL_LIBRARY, T, normcdfinv##f)          \
  __WL_1(__WL_LIBRARY, T, erfcx##f)                                                   \
  __WL_1(__WL_LIBRARY, T, tgamma##f) __WL_1(__WL_LIBRARY, T, lgamma##f)               \
  __WL_1(__WL_LIBRARY, T, j0##f) __WL_1(__WL_LIBRARY, T, j1##f)                       \
  __WL_1(__WL_LIBRARY, T, y0##f) __WL_1(__WL_LIBRARY, T, y1##f)                       \
  __WL_1(__WL_LIBRARY, T, cyl_bessel_i0##f) __WL_1(__WL_LIBRARY, T, cyl_bessel_i1##f) \
  __WL_2(__WL_LIBRARY, T, fmod##f) __WL_2(__WL_LIBRARY, T, remainder##f)              \
  __WL_2(__WL_LIBRARY, T, fdim##f) __WL_2(__WL_LIBRARY, T, nextafter##f)              \
  __WL_2(__WL_LIBRARY, T, hypot##f) __WL_2(__WL_LIBRARY, T, rhypot##f)                \
  __WL_3(__WL_LIBRARY, T, norm3d##f) __WL_3(__WL_LIBRARY, T, rnorm3d##f)              \
  __WL_4(__WL_LIBRARY, T, norm4d##f) __WL_4(__WL_LIBRARY, T, rnorm4d##f)              \
  __WL_LIBRARY(T, norm##f, (int __n, const T *__p), (__n, __p))                       \
  __WL_LIBRARY(T, rnorm##f, (int __n, const T *__p), (__n, __p))                      \
  __WL_LIBRARY(T, jn##f, (int __n, T __x), (__n, __x))                                \
  __WL_LIBRARY(T, yn##f, (int __n, T __x), (__n, __x))                                \
  __WL_LIBRARY(T, ldexp##f, (T __x, int __n), (__x, __n))                             \
  __WL_LIBRARY(T, scalbn##f, (T __x, int __n), (__x, __n))                            \
  __WL_LIBRARY(T, frexp##f, (T __x, int *__n), (__x, __n))                            \
  __WL_LIBRARY(T, modf##f, (T __x, T *__whole), (__x, __whole))                       \
  __WL_LIBRARY(T, remquo##f, (T __x, T __y, int *__n), (__x, __y, __n))               \
  __WL_LIBRARY(int, ilogb##f, (T __x), (__x))                                         \
  __WL_LIBRARY(void, sincospi##f, (T __x, T *__s, T *__c), (__x, __s, __c))           \
                                                                                      \
  __WL_MATH T scalbln##f(T __x, long __n) {                                           \
    return scalbn##f(__x, __n > 9999 ? 9999 : __n < -9999 ? -9999 : int(__n));        \
  }                                                                                   \
  __WL_MATH long lrint##f(T __x) { return __##T##2ll_rn(__x); }                       \
  __WL_MATH long long llrint##f(T __x) { return __##T##2ll_rn(__x); }                 \
  __WL_MATH long lround##f(T __x) { return __##T##2ll_rz(round##f(__x)); }            \
  __WL_MATH long long llround##f(T __x) { return __##T##2ll_rz(round##f(__x)); }      \
  __WL_MATH T nan##f(const char *) { return __builtin_nan##f(""); }

__WL_FUNCTIONS(float, f, __WL_APPROXIMABLE)
__WL_FUNCTIONS(double, , __WL_LIBRARY)
__WL_POW(float, f, __WL_FAST_OR(__powf, __nv_powf))
__WL_POW(double, , __nv_pow)

__WL_MATH float fdividef(float __x, float __y) {
  return __WL_FAST_OR(__fdividef(__x, __y), __x / __y);
}
__WL_MATH double fdivide(double __x, double __y) { return __x / __y; }
__WL_MATH float __tanhf(float __x) { return tanhf(__x); }

// The most negative integer stays as it is, as on a GPU.
#define __WL_ABS(T, name) \
  __WL_MATH T name(T __x) { return __builtin_elementwise_abs(__x); }
__WL_ABS(int, abs)
__WL_ABS(long, abs)
__WL_ABS(long long, abs)
__WL_ABS(float, abs)
__WL_ABS(double, abs)
__WL_ABS(long, labs)
__WL_ABS(long long, llabs)

#undef __WL_ABS
#undef __WL_FUNCTIONS
#undef __WL_POW
#undef __WL_4
#undef __WL_3
#undef __WL_2
#undef __WL_1
#undef __WL_APPROXIMABLE
#undef __WL_INSTRUCTION
#undef __WL_LIBRARY
#undef __WL_DECLARE
#undef __WL_FORWARD
#undef __WL_FAST_OR
