// The maths functions under test, with their references and their error bounds.
#include <climits>
#include <cstring>

#include "maths_references.h"

// A row gives the name, the call on the device, the reference, the bounds in ulps for float and for
// double, and the ranges of x and y that are sampled most. T is the precision.
#define FUNCTIONS(X)                                                                                    \
  STANDARD(X, exp, 1.5, 1.5, (-EXP_END, EXP_END))                                                       \
  STANDARD(X, exp2, 1.5, 1.5, (-1.45 * EXP_END, 1.45 * EXP_END))                                        \
  X(exp10, exp10(x), exp10l(x), 1, 1, (-EXP_END / 2.3, EXP_END / 2.3), ())                              \
  STANDARD(X, expm1, 1.5, 1.5, (-2, 2))                                                                 \
  X(expm1_large, expm1(x), expm1l(x), 1.5, 1.5, (-40, EXP_END), ())                                     \
  STANDARD(X, log, 1.5, 1.5, (0, 3))                                                                    \
  STANDARD(X, log2, 1.5, 1.5, (0, 3))                                                                   \
  STANDARD(X, log10, 1.5, 1.5, (0, 3))                                                                  \
  STANDARD(X, log1p, 1.5, 1.5, (-1, 2))                                                                 \
  STANDARD_2(X, pow, 4.5, 2.5, (-1, 9), (-40, 40))                                                      \
  X(pow_steep, pow(x, y), powl(x, y), 4.5, 2.5, (0.68, 1.44), (-3 * EXP_END, 3 * EXP_END))              \
  X(pow_2, pow(x, T(2)), powl(x, 2), 0.501, 0.501, (-9, 9), ())                                         \
  X(pow_3, pow(x, T(3)), powl(x, 3), 1.5, 1.5, (-9, 9), ())                                             \
  X(pow_half, pow(x, T(0.5)), powl(x, 0.5), 0.501, 0.501, (-1, 9), ())                                  \
  X(powr, OPENCL(powr)(x, y), exact_powr(x, y), 4.5, 2.5, (0, 9), (-40, 40))                            \
  X(pown, OPENCL(pown)(x, whole(y)), powl(x, whole(y)), 4.5, 2.5, (-3, 3), (-90, 90))                   \
  X(rootn, OPENCL(rootn)(x, whole(y)), exact_rootn(x, whole(y)), 4.5, 2.5, (-99, 99), (-9, 9))          \
  X(rsqrt, rsqrt(x), 1 / sqrtl(x), 2, 1.5, (0, 9), ())                                                  \
  STANDARD(X, cbrt, 1, 1, (-9, 9))                                                                      \
  EXTRA(X, rcbrt, 1.5, 1.5, (-9, 9))                                                                    \
  STANDARD_2(X, hypot, 1.5, 1.5, (-9, 9), (-9, 9))                                                      \
  X(rhypot, BY_PRECISION(rhypot)(x, y), 1 / hypotl(x, y), 1, 1, (-9, 9), (-9, 9))                       \
  X(norm3d, BY_PRECISION(norm3d)(x, y, y), hypotl(x, hypotl(y, y)), 1.5, 1.5, (-9, 9), (-9, 9))         \
  X(rnorm4d, BY_PRECISION(rnorm4d)(x, y, y, x), 0.5L * M_SQRT2l / hypotl(x, y), 1, 1, (-9, 9), (-9, 9)) \
                                                                                                        \
  STANDARD(X, sin, 2, 2, (-2e5, 2e5))                                                                   \
  STANDARD(X, cos, 2, 2, (-99, 99))                                                                     \
  STANDARD(X, tan, 4.5, 2, (-999, 999))                                                                 \
  EXTRA(X, sinpi, 1.5, 1.5, (-4, 4))                                                                    \
  EXTRA(X, cospi, 1.5, 1.5, (-4, 4))                                                                    \
  X(tanpi, OPENCL(tanpi)(x), __warploom::__sinpi(x) / __warploom::__cospi(x), 4, 4, (-4, 4), ())        \
  STANDARD(X, asin, 2.5, 2.5, (-1, 1))                                                                  \
  STANDARD(X, acos, 2, 2, (-1, 1))                                                                      \
  STANDARD(X, atan, 2, 2, (-3, 3))                                                                      \
  STANDARD_2(X, atan2, 2.5, 2.5, (-3, 3), (-3, 3))                                                      \
  X(asinpi, OPENCL(asinpi)(x), asinl(x) / M_PIl, 4, 4, (-1, 1), ())                                     \
  X(acospi, OPENCL(acospi)(x), acosl(x) / M_PIl, 4, 4, (-1, 1), ())                                     \
  X(atanpi, OPENCL(atanpi)(x), atanl(x) / M_PIl, 4, 4, (-3, 3), ())                                     \
  X(atan2pi, OPENCL(atan2pi)(x, y), atan2l(x, y) / M_PIl, 4, 4, (-3, 3), (-3, 3))                       \
  STANDARD(X, sinh, 2.5, 2.5, (-4, 4))                                                                  \
  STANDARD(X, cosh, 1.5, 1.5, (-4, 4))                                                                  \
  X(cosh_large, cosh(x), coshl(x), 1.5, 1.5, (0, EXP_END), ())                                          \
  STANDARD(X, tanh, 2, 1.5, (-2, 2))                                                                    \
  STANDARD(X, asinh, 3, 3, (-4, 4))                                                                     \
  STANDARD(X, acosh, 3, 3, (1, 4))                                                                      \
  STANDARD(X, atanh, 2.5, 2.5, (-1, 1))                                                                 \
                                                                                                        \
  STANDARD(X, erf, 2, 2, (-6, 6))                                                                       \
  STANDARD(X, erfc, 4.5, 4.5, (-3, sqrt(EXP_END)))                                                      \
  EXTRA(X, erfcx, 4.5, 4.5, (-3, 9))                                                                    \
  EXTRA(X, normcdf, 5.5, 5.5, (-sqrt(2 * EXP_END), 6))                                                  \
  EXTRA(X, erfinv, 1, 3, (-1, 1))                                                                       \
  EXTRA(X, erfcinv, 1, 3, (0, 2))                                                                       \
  EXTRA(X, normcdfinv, 1, 5, (0, 1))                                                                    \
  STANDARD(X, tgamma, 1, 5, (-9, 9))                                                                    \
  X(tgamma_large, tgamma(x), tgammal(x), 1, 5, (-180, 180), ())                                         \
  STANDARD(X, lgamma, 1, 4, (-5, 9))                                                                    \
  X(gamma_sign, gamma_sign(x), exact_gamma_sign(x), 0, 0, (-9, 9), ())                                  \
  BESSEL(X, j0) BESSEL(X, j1) BESSEL(X, y0) BESSEL(X, y1)                                               \
  X(jn, jn(order(y), x), jnl(order(y), x), 1, 30, (-50, 50), (0, 40))                                   \
  X(yn, yn(order(y), x), ynl(order(y), x), 1, 30, (0, 50), (0, 40))                                     \
  X(i0, cyl_bessel_i0(x), exact_bessel_i(0, x), 1, 6, (-20, 20), ())                                    \
  X(i1, cyl_bessel_i1(x), exact_bessel_i(1, x), 1, 6, (-20, 20), ())                                    \
                                                                                                        \
  STANDARD_2(X, fmod, 0, 0, (-99, 99), (-9, 9))                                                         \
  STANDARD_2(X, remainder, 0, 0, (-99, 99), (-9, 9))                                                    \
  X(remquo, quotient_bits(x, y), exact_quotient_bits(x, y), 0, 0, (-999, 999), (-9, 9))                 \
  X(fdim, fdim(x, y), std::fdim(T(x), T(y)), 0, 0, (-9, 9), (-9, 9))                                    \
  X(nextafter, nextafter(x, y), std::nextafter(T(x), T(y)), 0, 0, (-9, 9), (-9, 9))                     \
  X(ldexp, ldexp(x, whole(y)), ldexpl(x, whole(y)), 0, 0, (-9, 9), (-3 * EXP_END, 3 * EXP_END))         \
  X(frexp, fraction_or_exponent(x, y), exact_frexp(x, y), 0, 0, (-9, 9), (-1, 1))                       \
  X(modf, modf(x, &y), modfl(x, &y), 0, 0, (-9, 9), ())                                                 \
  X(fract, OPENCL(fract)(x, &y), exact_fract<T>(x, std::nextafter(T(1), T(0))), 0, 0, (-9, 9), ())      \
  X(ilogb, T(ilogb(x)), std::isnan(x) || x == 0 ? INT_MIN : ilogbl(x), 0, 0, (-9, 9), ())               \
  STANDARD(X, logb, 0, 0, (-9, 9))                                                                      \
  STANDARD(X, round, 0, 0, (-9, 9))                                                                     \
  X(maxmag, OPENCL(maxmag)(x, y) + 0, fmaxmagl(x, y) + 0, 0, 0, (-9, 9), (-9, 9))                       \
  X(minmag, OPENCL(minmag)(x, y) + 0, fminmagl(x, y) + 0, 0, 0, (-9, 9), (-9, 9))

#define STANDARD(X, f, float_ulps, double_ulps, range) \
  X(f, f(x), f##l(x), float_ulps, double_ulps, range, ())
#define STANDARD_2(X, f, float_ulps, double_ulps, x_range, y_range) \
  X(f, f(x, y), f##l(x, y), float_ulps, double_ulps, x_range, y_range)
#define BESSEL(X, f) STANDARD(X, f, 1, 7, (-1, 12))
// The host's forms of CUDA's own functions use other methods than the device's, so each tests the other.
#define EXTRA(X, f, float_ulps, double_ulps, range) \
  X(f, f(x), __warploom::__##f(x), float_ulps, double_ulps, range, ())

// A little beyond where exp leaves the denormals.
#define EXP_END (sizeof(T) == 4 ? 105. : 746.)

// Where a function has zeros that no short method finds, CUDA bounds the absolute error instead.
inline double absolute_bound(const char *name, double x, int order) {
  if (!strcmp(name, "lgamma")) return -23.0001 < x && x < -2.2637 ? 1e-14 : 0;
  if (name[0] != 'j' && name[0] != 'y') return 0;
  if (fabs(x) < (name[1] == 'n' ? order + 0.8 : 0.8)) return 0;
  // Below 8, this allows only for the reference's own error.
  return name[1] == 'n' || fabs(x) >= 8 ? 1e-14 : 1e-18;
}

template <class T> __host__ __device__ int whole(T y) { return y > -2e9 && y < 2e9 ? int(y) : 3; }
template <class T> __host__ __device__ int order(T y) { return abs(whole(y)) % 41; }

// OpenCL's functions are in the same library, under names of their own.
#define DECLARE_OPENCL(T, f)                                                               \
  extern "C" __device__ T __wl_powr##f(T, T), __wl_pown##f(T, int), __wl_rootn##f(T, int), \
      __wl_tanpi##f(T), __wl_asinpi##f(T), __wl_acospi##f(T), __wl_atanpi##f(T),           \
      __wl_atan2pi##f(T, T), __wl_lgamma_r##f(T, int *), __wl_fract##f(T, T *),            \
      __wl_maxmag##f(T, T), __wl_minmag##f(T, T);
DECLARE_OPENCL(float, f)
DECLARE_OPENCL(double, )

#define BY_PRECISION(name)                                      \
  [](auto... arguments) {                                       \
    if constexpr (sizeof(T) == 4) return name##f(arguments...); \
    else return name(arguments...);                             \
  }
#define OPENCL(name) BY_PRECISION(__wl_##name)

namespace device {
template <class T> __device__ T gamma_sign(T x) {
  int sign;
  OPENCL(lgamma_r)(x, &sign);
  return sign;
}

template <class T> __device__ T quotient_bits(T x, T y) {
  int quotient;
  remquo(x, y, &quotient);
  return quotient;
}

template <class T> __device__ T fraction_or_exponent(T x, T y) {
  int exponent;
  T fraction = frexp(x, &exponent);
  return y < 0 ? exponent : fraction;
}

#define DEFINE(name, call, ...) \
  struct test_##name { template <class T> static __device__ T at(T x, T y) { return call; } };
FUNCTIONS(DEFINE)
} // namespace device
