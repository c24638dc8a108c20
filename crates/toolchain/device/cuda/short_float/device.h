// What only device code has: maths functions, shuffles, read-only loads and atomic sums.

#define __WL_FUNCTION(name, of_x)                    \
  __WL_DEVICE __WL_ONE h##name(__WL_ONE __a) {       \
    const float __x = __warploom::__wide(__a);       \
    return __WL_NAME(__float2, )(of_x);              \
  }                                                  \
  __WL_DEVICE __WL_TWO h2##name(__WL_TWO __a) { return {h##name(__a.x), h##name(__a.y)}; }
#define __WL_AS_FLOAT(name) __WL_FUNCTION(name, name##f(__x))
__WL_AS_FLOAT(ceil) __WL_AS_FLOAT(floor) __WL_AS_FLOAT(rint) __WL_AS_FLOAT(trunc) __WL_AS_FLOAT(sqrt)
__WL_AS_FLOAT(rsqrt) __WL_AS_FLOAT(sin) __WL_AS_FLOAT(cos) __WL_AS_FLOAT(tanh) __WL_AS_FLOAT(exp) __WL_AS_FLOAT(exp2)
__WL_AS_FLOAT(exp10) __WL_AS_FLOAT(log) __WL_AS_FLOAT(log2) __WL_AS_FLOAT(log10)
__WL_FUNCTION(rcp, 1 / __x)
__WL_FUNCTION(tanh_approx, tanhf(__x))
#undef __WL_AS_FLOAT
#undef __WL_FUNCTION

#define __WL_SHUFFLE(name, Lane)                                                                          \
  __WL_DEVICE __WL_TWO name(unsigned __mask, __WL_TWO __value, Lane __lane, int __width = warpSize) {     \
    return __builtin_bit_cast(__WL_TWO, name(__mask, __warploom::__bits_of(__value), __lane, __width));   \
  }                                                                                                       \
  __WL_DEVICE __WL_ONE name(unsigned __mask, __WL_ONE __value, Lane __lane, int __width = warpSize) {     \
    return name(__mask, __WL_TWO(__value, __WL_ONE()), __lane, __width).x;                                \
  }
__WL_SHUFFLE(__shfl_sync, int)
__WL_SHUFFLE(__shfl_up_sync, unsigned)
__WL_SHUFFLE(__shfl_down_sync, unsigned)
__WL_SHUFFLE(__shfl_xor_sync, int)
#undef __WL_SHUFFLE

#if __WL_FRACTION_BITS == 10
#define __WL_ADD_AT(p, value, Bits, add, suffix, reg)                                                        \
  Bits __old = __warploom::__bits_of(value);                                                                 \
  asm volatile("atom.add.noftz.f16" suffix " %0, [%1], %0;" : "+" reg(__old) : "l"(p) : "memory");
#else
// sm_80 has no such instruction for bfloats. A first guess saves a load that would race.
#define __WL_ADD_AT(p, value, Bits, add, suffix, reg)                                                        \
  Bits __old = 0, __guess;                                                                                   \
  do {                                                                                                       \
    __guess = __old;                                                                                         \
    __old = atomicCAS((Bits *)p, __guess, __warploom::__bits_of(add(__builtin_bit_cast(decltype(value), __guess), value))); \
  } while (__old != __guess);
#endif
#define __WL_MEMORY(T, Bits, add, suffix, reg)                                                      \
  __WL_DEVICE T __ldg(const T *__p) { return __builtin_bit_cast(T, __ldg((const Bits *)__p)); }     \
  __WL_DEVICE T atomicAdd(T *__p, T __value) {                                                      \
    __WL_ADD_AT(__p, __value, Bits, add, suffix, reg)                                               \
    return __builtin_bit_cast(T, __old);                                                            \
  }
__WL_MEMORY(__WL_ONE, unsigned short, __hadd, "", "h")
__WL_MEMORY(__WL_TWO, unsigned, __hadd2, "x2", "r")
#undef __WL_MEMORY
#undef __WL_ADD_AT
