// The scalar maths library that CUDA's headers and OpenCL's built-ins call.
//
// This header is valid C and OpenCL C. `__nv_NAMEf` takes floats and `__nv_NAME` doubles;
// `__wl_` marks what OpenCL alone needs. Pointers are private ones.
#pragma once

#define WL_MATH_PROTOTYPES(T, f)                                                             \
  T __nv_exp##f(T), __nv_exp2##f(T), __nv_exp10##f(T), __nv_expm1##f(T);                     \
  T __nv_log##f(T), __nv_log2##f(T), __nv_log10##f(T), __nv_log1p##f(T);                     \
  T __nv_pow##f(T, T), __wl_powr##f(T, T), __wl_pown##f(T, int), __wl_rootn##f(T, int);      \
  T __nv_sqrt##f(T), __nv_rsqrt##f(T), __nv_cbrt##f(T), __nv_rcbrt##f(T);                    \
  T __nv_hypot##f(T, T), __nv_norm3d##f(T, T, T), __nv_norm4d##f(T, T, T, T);                \
  T __nv_rhypot##f(T, T), __nv_rnorm3d##f(T, T, T), __nv_rnorm4d##f(T, T, T, T);             \
  T __nv_norm##f(int count, const T *), __nv_rnorm##f(int count, const T *);                 \
                                                                                             \
  T __nv_sin##f(T), __nv_cos##f(T), __nv_tan##f(T);                                          \
  T __nv_sinpi##f(T), __nv_cospi##f(T), __wl_tanpi##f(T);                                    \
  void __nv_sincos##f(T, T *sine, T *cosine), __nv_sincospi##f(T, T *sine, T *cosine);       \
  T __nv_asin##f(T), __nv_acos##f(T), __nv_atan##f(T), __nv_atan2##f(T, T);                  \
  T __wl_asinpi##f(T), __wl_acospi##f(T), __wl_atanpi##f(T), __wl_atan2pi##f(T, T);          \
  T __nv_sinh##f(T), __nv_cosh##f(T), __nv_tanh##f(T);                                       \
  T __nv_asinh##f(T), __nv_acosh##f(T), __nv_atanh##f(T);                                    \
                                                                                             \
  T __nv_erf##f(T), __nv_erfc##f(T), __nv_erfcx##f(T), __nv_normcdf##f(T);                   \
  T __nv_erfinv##f(T), __nv_erfcinv##f(T), __nv_normcdfinv##f(T);                            \
  T __nv_tgamma##f(T), __nv_lgamma##f(T), __wl_lgamma_r##f(T, int *sign);                    \
  T __nv_j0##f(T), __nv_j1##f(T), __nv_jn##f(int, T);                                        \
  T __nv_y0##f(T), __nv_y1##f(T), __nv_yn##f(int, T);                                        \
  T __nv_cyl_bessel_i0##f(T), __nv_cyl_bessel_i1##f(T);                                      \
                                                                                             \
  /* remquo gives the quotient's sign and its low seven bits. */                             \
  T __nv_fmod##f(T, T), __nv_remainder##f(T, T), __nv_remquo##f(T, T, int *quotient);        \
  T __nv_frexp##f(T, int *exponent), __nv_ldexp##f(T, int), __nv_scalbn##f(T, int);          \
  T __nv_modf##f(T, T *whole), __wl_fract##f(T, T *floor), __nv_logb##f(T);                  \
  /* CUDA's ilogb gives INT_MIN for a NaN, and OpenCL's gives INT_MAX. */                    \
  int __nv_ilogb##f(T), __wl_ilogb##f(T);                                                    \
  T __nv_nextafter##f(T, T), __nv_fdim##f(T, T), __wl_maxmag##f(T, T), __wl_minmag##f(T, T); \
  T __nv_fabs##f(T), __nv_copysign##f(T, T), __nv_fmin##f(T, T), __nv_fmax##f(T, T);         \
  T __nv_floor##f(T), __nv_ceil##f(T), __nv_trunc##f(T), __nv_round##f(T);                   \
  T __nv_rint##f(T), __nv_nearbyint##f(T), __nv_fma##f(T, T, T);

WL_MATH_PROTOTYPES(float, f)
WL_MATH_PROTOTYPES(double, )
#undef WL_MATH_PROTOTYPES
