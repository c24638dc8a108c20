// C++'s overloads of the maths functions for device code, in the global namespace and in std.
// Floats stay floats. With any integer or double argument, all arguments become doubles.
#pragma once

namespace __warploom {
template <bool, class> struct __only_if {};
template <class _Result> struct __only_if<true, _Result> { typedef _Result __type; };
} // namespace __warploom

#define __WL_IF(condition, R) typename __warploom::__only_if<(condition), R>::__type
#define __WL_IN_STD(name) \
  namespace std {         \
  using ::name;           \
  }

#define __WL_UNARY_TO(FloatResult, DoubleResult, name)                   \
  __WL_MATH FloatResult name(float __x) { return name##f(__x); }         \
  template <class _X> __WL_MATH __WL_IF(__is_integral(_X), DoubleResult) \
  name(_X __x) { return name(double(__x)); }                             \
  __WL_IN_STD(name)
#define __WL_UNARY(name) __WL_UNARY_TO(float, double, name)
#define __WL_BINARY(name)                                                  \
  __WL_MATH float name(float __x, float __y) { return name##f(__x, __y); } \
  template <class _X, class _Y>                                            \
  __WL_MATH __WL_IF(__is_arithmetic(_X) && __is_arithmetic(_Y), double)    \
  name(_X __x, _Y __y) { return name(double(__x), double(__y)); }          \
  __WL_IN_STD(name)
#define __WL_WITH_SECOND(name, Second)                                      \
  __WL_MATH float name(float __x, Second __y) { return name##f(__x, __y); } \
  template <class _X> __WL_MATH __WL_IF(__is_integral(_X), double)          \
  name(_X __x, Second __y) { return name(double(__x), __y); }               \
  __WL_IN_STD(name)

__WL_UNARY(exp) __WL_UNARY(exp2) __WL_UNARY(expm1) __WL_UNARY(sqrt) __WL_UNARY(cbrt)
__WL_UNARY(log) __WL_UNARY(log2) __WL_UNARY(log10) __WL_UNARY(log1p) __WL_UNARY(logb)
__WL_UNARY(sin) __WL_UNARY(cos) __WL_UNARY(tan) __WL_UNARY(asin) __WL_UNARY(acos) __WL_UNARY(atan)
__WL_UNARY(sinh) __WL_UNARY(cosh) __WL_UNARY(tanh)
__WL_UNARY(asinh) __WL_UNARY(acosh) __WL_UNARY(atanh)
__WL_UNARY(erf) __WL_UNARY(erfc) __WL_UNARY(tgamma) __WL_UNARY(lgamma)
__WL_UNARY(floor) __WL_UNARY(ceil) __WL_UNARY(trunc) __WL_UNARY(round) __WL_UNARY(rint)
__WL_UNARY(nearbyint) __WL_UNARY(fabs)
__WL_UNARY_TO(int, int, ilogb) __WL_UNARY_TO(long, long, lrint) __WL_UNARY_TO(long, long, lround)
__WL_UNARY_TO(long long, long long, llrint) __WL_UNARY_TO(long long, long long, llround)
__WL_BINARY(pow) __WL_BINARY(atan2) __WL_BINARY(hypot) __WL_BINARY(fmod) __WL_BINARY(remainder)
__WL_BINARY(fmin) __WL_BINARY(fmax) __WL_BINARY(fdim) __WL_BINARY(copysign) __WL_BINARY(nextafter)
__WL_WITH_SECOND(ldexp, int) __WL_WITH_SECOND(scalbn, int) __WL_WITH_SECOND(scalbln, long)
__WL_WITH_SECOND(frexp, int *)

__WL_MATH float modf(float __x, float *__whole) { return modff(__x, __whole); }
__WL_MATH float remquo(float __x, float __y, int *__n) { return remquof(__x, __y, __n); }
template <class _X, class _Y>
__WL_MATH __WL_IF(__is_arithmetic(_X) && __is_arithmetic(_Y), double)
remquo(_X __x, _Y __y, int *__n) { return remquo(double(__x), double(__y), __n); }
__WL_MATH float fma(float __x, float __y, float __z) { return fmaf(__x, __y, __z); }
template <class _X, class _Y, class _Z>
__WL_MATH __WL_IF(__is_arithmetic(_X) && __is_arithmetic(_Y) && __is_arithmetic(_Z), double)
fma(_X __x, _Y __y, _Z __z) { return fma(double(__x), double(__y), double(__z)); }
__WL_MATH float hypot(float __x, float __y, float __z) { return norm3df(__x, __y, __z); }
__WL_MATH double hypot(double __x, double __y, double __z) { return norm3d(__x, __y, __z); }
__WL_IN_STD(hypot) __WL_IN_STD(modf) __WL_IN_STD(remquo) __WL_IN_STD(fma) __WL_IN_STD(abs)

#undef __WL_WITH_SECOND
#undef __WL_BINARY
#undef __WL_UNARY
#undef __WL_UNARY_TO
#undef __WL_IN_STD
