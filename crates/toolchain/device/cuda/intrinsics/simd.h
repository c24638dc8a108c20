// Arithmetic on the two halves or the four bytes of a word.
#pragma once

namespace __warploom {
// The elements of type _T that a word holds, each widened to an int.
template <class _T> struct __packed {
  static constexpr int __bits = 8 * sizeof(_T);
  static constexpr int __mask = (1 << __bits) - 1;
  static constexpr int __least = _T(-1) < 0 ? -(1 << (__bits - 1)) : 0;

  __WL_DEVICE int __get(unsigned __word, int __shift) { return _T(__word >> __shift); }
  __WL_DEVICE int __saturate(int __x) { return min(max(__x, +__least), __least + __mask); }
};
} // namespace __warploom

// `value` is one element of the result, from the elements `__x` and `__y`. `place` adds it to the others.
#define __WL_EACH(name, T, parameters, other, value, place)                           \
  __WL_DEVICE unsigned __v##name parameters {                                         \
    typedef __warploom::__packed<T> _P;                                               \
    unsigned __result = 0;                                                            \
    _Pragma("unroll") for (int __shift = 0; __shift < 32; __shift += _P::__bits) {    \
      int __x = _P::__get(__a, __shift), __y = _P::__get(other, __shift);             \
      __result += unsigned((value) & _P::__mask) << place;                            \
    }                                                                                 \
    return __result;                                                                  \
  }
#define __WL_BOTH_SIZES(name, sign, ...) \
  __WL_EACH(name##2, sign short, __VA_ARGS__) __WL_EACH(name##4, sign char, __VA_ARGS__)
#define __WL_UNARY(name, value) __WL_BOTH_SIZES(name, signed, (unsigned __a), 0, value, __shift)
#define __WL_BINARY(name, sign, value) __WL_BOTH_SIZES(name, sign, (unsigned __a, unsigned __b), __b, value, __shift)
#define __WL_BOTH_SIGNS(name, value) __WL_BINARY(name##s, signed, value) __WL_BINARY(name##u, unsigned, value)
#define __WL_SUM(name, sign) __WL_BOTH_SIZES(name, sign, (unsigned __a, unsigned __b), __b, abs(__x - __y), 0)
// `cmp` gives all ones for true, and `set` gives 1.
#define __WL_COMPARE(name, sign, test) __WL_BINARY(cmp##name, sign, -int(test)) __WL_BINARY(set##name, sign, int(test))
#define __WL_ORDER(name, test) __WL_COMPARE(name##s, signed, test) __WL_COMPARE(name##u, unsigned, test)

__WL_UNARY(abs, abs(__y - __x))
__WL_UNARY(absss, _P::__saturate(abs(__y - __x)))
__WL_UNARY(neg, __y - __x)
__WL_UNARY(negss, _P::__saturate(__y - __x))
__WL_BINARY(add, unsigned, __x + __y)
__WL_BINARY(addss, signed, _P::__saturate(__x + __y))
__WL_BINARY(addus, unsigned, _P::__saturate(__x + __y))
__WL_BINARY(sub, unsigned, __x - __y)
__WL_BINARY(subss, signed, _P::__saturate(__x - __y))
__WL_BINARY(subus, unsigned, _P::__saturate(__x - __y))
__WL_BINARY(haddu, unsigned, (__x + __y) >> 1)
__WL_BOTH_SIGNS(avg, (__x + __y + (__x + __y >= 0)) >> 1)
__WL_BOTH_SIGNS(absdiff, abs(__x - __y))
__WL_BOTH_SIGNS(min, min(__x, __y))
__WL_BOTH_SIGNS(max, max(__x, __y))
__WL_SUM(sads, signed)
__WL_SUM(sadu, unsigned)
__WL_COMPARE(eq, unsigned, __x == __y)
__WL_COMPARE(ne, unsigned, __x != __y)
__WL_ORDER(lt, __x < __y)
__WL_ORDER(le, __x <= __y)
__WL_ORDER(gt, __x > __y)
__WL_ORDER(ge, __x >= __y)

#undef __WL_ORDER
#undef __WL_COMPARE
#undef __WL_SUM
#undef __WL_BOTH_SIGNS
#undef __WL_BINARY
#undef __WL_UNARY
#undef __WL_BOTH_SIZES
#undef __WL_EACH

#include "extremes.h"
