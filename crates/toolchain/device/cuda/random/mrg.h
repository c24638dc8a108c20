// L'Ecuyer's MRG32k3a: the difference of two linear recurrences.
#pragma once

namespace __warploom {
template <unsigned __M, unsigned __OLDEST, unsigned __MIDDLE, unsigned __NEWEST> struct __recurrence {
  static constexpr unsigned __modulus = __M;
  typedef unsigned long long __wide;

  // A polynomial in the step, of which the cube is replaced by the recurrence.
  struct __stride {
    unsigned __c0, __c1, __c2;
  };

  static __device__ constexpr unsigned __sum(__wide __a, __wide __b, __wide __c) {
    return (__a % __M + __b % __M + __c % __M) % __M;
  }

  static __WL_RANDOM unsigned __step(unsigned *__s) {
    unsigned __next = __sum(__wide(__OLDEST) * __s[0], __wide(__MIDDLE) * __s[1], __wide(__NEWEST) * __s[2]);
    return __s[0] = __s[1], __s[1] = __s[2], __s[2] = __next;
  }

  static __device__ constexpr __stride __longer(__stride __p) {
    return {__sum(__wide(__OLDEST) * __p.__c2, 0, 0), __sum(__wide(__MIDDLE) * __p.__c2, __p.__c0, 0),
            __sum(__wide(__NEWEST) * __p.__c2, __p.__c1, 0)};
  }

  static __device__ constexpr unsigned __dot(__stride __p, __wide __a, __wide __b, __wide __c) {
    return __sum(__p.__c0 * __a, __p.__c1 * __b, __p.__c2 * __c);
  }

  static __device__ constexpr __stride __square(__stride __p, __stride __q, __stride __r) {
    return {__dot(__p, __p.__c0, __q.__c0, __r.__c0), __dot(__p, __p.__c1, __q.__c1, __r.__c1),
            __dot(__p, __p.__c2, __q.__c2, __r.__c2)};
  }

  static __device__ constexpr __stride __twice(__stride __p) { return __square(__p, __longer(__p), __longer(__longer(__p))); }

  static __device__ constexpr __stride __power_of_two(int __power) {
    return __power ? __twice(__power_of_two(__power - 1)) : __stride{0, 1, 0};
  }

  // Goes `__count << __POWER` steps ahead.
  template <int __POWER> static __WL_RANDOM void __jump(unsigned *__s, __wide __count) {
    constexpr __stride __first = __power_of_two(__POWER);
    for (__stride __p = __first; __count; __count >>= 1, __p = __twice(__p)) {
      if (!(__count & 1)) continue;
      unsigned __a = __s[0], __b = __s[1], __c = __s[2], __d = __step(__s), __e = __step(__s);
      __s[0] = __dot(__p, __a, __b, __c), __s[1] = __dot(__p, __b, __c, __d), __s[2] = __dot(__p, __c, __d, __e);
    }
  }

  static __WL_RANDOM void __seed(unsigned *__s, __wide __outer, __wide __inner) {
    __s[0] = __s[2] = 12345 * __outer % __M, __s[1] = 12345 * __inner % __M;
  }
};

typedef __recurrence<4294967087u, 4294967087u - 810728, 1403580, 0> __mrg_first;
typedef __recurrence<4294944443u, 4294944443u - 1370589, 0, 527612> __mrg_second;

// From 1 to the first modulus.
__WL_RANDOM double __mrg_next(curandStateMRG32k3a_t *__state) {
  unsigned __a = __mrg_first::__step(__state->s1), __b = __mrg_second::__step(__state->s2);
  return __a - __b + (__a > __b ? 0 : __mrg_first::__modulus);
}

template <int __POWER> __WL_RANDOM void __mrg_jump(unsigned long long __n, curandStateMRG32k3a_t *__state) {
  __mrg_first::__jump<__POWER>(__state->s1, __n);
  __mrg_second::__jump<__POWER>(__state->s2, __n);
}
} // namespace __warploom

__WL_RANDOM unsigned curand(curandStateMRG32k3a_t *__state) { return __warploom::__mrg_next(__state) * 1.000000048662; }

__WL_RANDOM void skipahead(unsigned long long __n, curandStateMRG32k3a_t *__state) { __warploom::__mrg_jump<0>(__n, __state); }

__WL_RANDOM void skipahead_subsequence(unsigned long long __n, curandStateMRG32k3a_t *__state) {
  __warploom::__mrg_jump<76>(__n, __state);
}

__WL_RANDOM void skipahead_sequence(unsigned long long __n, curandStateMRG32k3a_t *__state) {
  __warploom::__mrg_jump<127>(__n, __state);
}

__WL_RANDOM void curand_init(unsigned long long __seed, unsigned long long __subsequence, unsigned long long __offset,
                             curandStateMRG32k3a_t *__state) {
  unsigned __low = __seed ? unsigned(__seed) ^ 0x55555555 : 1, __high = __seed ? unsigned(__seed >> 32) ^ 0xaaaaaaaa : 1;
  curandStateMRG32k3a_t __start = {};
  __warploom::__mrg_first::__seed(__start.s1, __low, __high);
  __warploom::__mrg_second::__seed(__start.s2, __high, __low);
  skipahead_subsequence(__subsequence, &__start);
  skipahead(__offset, &__start);
  *__state = __start;
}
