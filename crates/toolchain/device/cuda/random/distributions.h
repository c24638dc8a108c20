// Turns the bits of any generator into numbers of a distribution.
#pragma once

namespace __warploom {
// All are in (0, 1].
__WL_RANDOM float __unit_float(unsigned __bits) { return __bits * 2.3283064365386963e-10f + 1.1641532182693481e-10f; }
__WL_RANDOM double __unit_double(unsigned __bits) { return (__bits + 1.0) / 4294967296.0; }
__WL_RANDOM double __unit_of_53(unsigned long long __bits) { return (__bits + 0.5) / 9007199254740992.0; }
__WL_RANDOM float __unit_float(unsigned long long __bits) { return __unit_float(unsigned(__bits >> 32)); }
__WL_RANDOM double __unit_double(unsigned long long __bits) { return __unit_of_53(__bits >> 11); }

template <class __State> __WL_RANDOM double __precise_unit(__State *__state) {
  unsigned __low = curand(__state);
  return __unit_of_53(__low ^ 1ull * curand(__state) << 21);
}
__WL_RANDOM double __precise_unit(curandStateMRG32k3a_t *__state) { return __mrg_next(__state) * 2.328306549295727688e-10; }
} // namespace __warploom

template <class __State> __WL_RANDOM float curand_uniform(__State *__state) { return __warploom::__unit_float(curand(__state)); }
template <class __State> __WL_RANDOM double curand_uniform_double(__State *__state) {
  return __warploom::__unit_double(curand(__state));
}
__WL_RANDOM float curand_uniform(curandStateMRG32k3a_t *__state) { return __warploom::__precise_unit(__state); }
__WL_RANDOM double curand_uniform_double(curandStateMRG32k3a_t *__state) { return __warploom::__precise_unit(__state); }
__WL_RANDOM double curand_uniform_double(curandStateXORWOW_t *__state) { return __warploom::__precise_unit(__state); }

// Box and Muller's method. The functions for one number keep the second for the next call.
#define __WL_NORMALS(T, f, suffix, uniform)                                                                       \
  template <class __State> __WL_RANDOM T##2 curand_normal2##suffix(__State *__state) {                            \
    T __radius = sqrt##f(-2 * log##f(uniform(__state))), __sine, __cosine;                                        \
    sincospi##f(2 * uniform(__state), &__sine, &__cosine);                                                        \
    return {__radius * __sine, __radius * __cosine};                                                              \
  }                                                                                                               \
  template <class __State> __WL_RANDOM T curand_normal##suffix(__State *__state) {                                \
    if (!(__state->boxmuller_flag##suffix ^= 1)) return __state->boxmuller_extra##suffix;                         \
    T##2 __pair = curand_normal2##suffix(__state);                                                                \
    return __state->boxmuller_extra##suffix = __pair.y, __pair.x;                                                 \
  }                                                                                                               \
  __WL_RANDOM T curand_normal##suffix(curandStateSobol32_t *__state) {                                            \
    return normcdfinv((curand(__state) + 0.5) / 4294967296.0);                                                    \
  }                                                                                                               \
  __WL_RANDOM T curand_normal##suffix(curandStateSobol64_t *__state) {                                            \
    return normcdfinv(__warploom::__unit_of_53(curand(__state) >> 12 << 1));                                      \
  }                                                                                                               \
  template <class __State> __WL_RANDOM T curand_log_normal##suffix(__State *__state, T __mean, T __deviation) {   \
    return exp##f(__mean + __deviation * curand_normal##suffix(__state));                                         \
  }                                                                                                               \
  template <class __State> __WL_RANDOM T##2 curand_log_normal2##suffix(__State *__state, T __mean, T __deviation) { \
    T##2 __pair = curand_normal2##suffix(__state);                                                                \
    return {exp##f(__mean + __deviation * __pair.x), exp##f(__mean + __deviation * __pair.y)};                    \
  }                                                                                                               \
  __WL_RANDOM T##4 curand_normal4##suffix(curandStatePhilox4_32_10_t *__state) {                                  \
    T##2 __a = curand_normal2##suffix(__state), __b = curand_normal2##suffix(__state);                            \
    return {__a.x, __a.y, __b.x, __b.y};                                                                          \
  }                                                                                                               \
  __WL_RANDOM T##4 curand_log_normal4##suffix(curandStatePhilox4_32_10_t *__state, T __mean, T __deviation) {     \
    T##2 __a = curand_log_normal2##suffix(__state, __mean, __deviation);                                          \
    T##2 __b = curand_log_normal2##suffix(__state, __mean, __deviation);                                          \
    return {__a.x, __a.y, __b.x, __b.y};                                                                          \
  }
__WL_NORMALS(float, f, , curand_uniform)
__WL_NORMALS(double, , _double, __warploom::__precise_unit)
#undef __WL_NORMALS

__WL_RANDOM float4 curand_uniform4(curandStatePhilox4_32_10_t *__state) {
  using __warploom::__unit_float;
  uint4 __bits = curand4(__state);
  return {__unit_float(__bits.x), __unit_float(__bits.y), __unit_float(__bits.z), __unit_float(__bits.w)};
}

__WL_RANDOM double2 curand_uniform2_double(curandStatePhilox4_32_10_t *__state) {
  return {__warploom::__precise_unit(__state), __warploom::__precise_unit(__state)};
}

__WL_RANDOM double4 curand_uniform4_double(curandStatePhilox4_32_10_t *__state) {
  double2 __a = curand_uniform2_double(__state), __b = curand_uniform2_double(__state);
  return {__a.x, __a.y, __b.x, __b.y};
}

// By inversion, which takes one uniform number and so suits quasirandom generators too. Beyond a mean of 4000, the
// normal distribution stands in.
template <class __State> __WL_RANDOM unsigned curand_poisson(__State *__state, double __mean) {
  if (!(__mean > 0)) return 0;
  if (__mean > 4000) return __mean + sqrt(__mean) * curand_normal_double(__state) + 0.5;
  double __reach = 7 * sqrt(__mean) + 10, __count = floor(fmax(__mean - __reach, 0.0));
  double __chance = exp(__count * log(__mean) - __mean - lgamma(__count + 1));
  double __rest = curand_uniform_double(__state) - __chance;
  while (__rest > 0 && __count < __mean + __reach) __rest -= __chance *= __mean / ++__count;
  return __count;
}

__WL_RANDOM uint4 curand_poisson4(curandStatePhilox4_32_10_t *__state, double __mean) {
  return {curand_poisson(__state, __mean), curand_poisson(__state, __mean), curand_poisson(__state, __mean),
          curand_poisson(__state, __mean)};
}
