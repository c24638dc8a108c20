// Arithmetic and comparisons. A float has over twice the digits, so rounding its result again is harmless.

#define __WL_ROUNDED(value) __WL_NAME(__float2, )(value)
#define __WL_BY_ELEMENT(name, of_one) \
  __WL_HOST_DEVICE __WL_TWO name(__WL_TWO __a, __WL_TWO __b) { return {of_one(__a.x, __b.x), of_one(__a.y, __b.y)}; }
// `result` is made of the floats __x and __y.
#define __WL_OF_FLOATS(R, name, result)                                       \
  __WL_HOST_DEVICE R name(__WL_ONE __a, __WL_ONE __b) {                       \
    const float __x = __warploom::__wide(__a), __y = __warploom::__wide(__b); \
    return result;                                                            \
  }

namespace __warploom {
// Both give +0 for what is not above 0.
__WL_HOST_DEVICE __WL_ONE __saturated(__WL_ONE __a) {
  return __wide(__a) > 1 ? __WL_ROUNDED(1) : __wide(__a) > 0 ? __a : __WL_ONE();
}
__WL_HOST_DEVICE __WL_ONE __rectified(__WL_ONE __a) { return __wide(__a) <= 0 ? __WL_ONE() : __a; }
} // namespace __warploom

// sm_80 adds and multiplies halves, but not bfloats.
#if defined(__CUDA_ARCH__) && __WL_FRACTION_BITS == 10
#define __WL_INSTRUCTION(T, name, instruction, reg)                                                        \
  __WL_HOST_DEVICE T name(T __a, T __b) {                                                                  \
    auto __bits = __warploom::__bits_of(__a);                                                              \
    asm(instruction " %0, %0, %1;" : "+" reg(__bits) : reg(__warploom::__bits_of(__b)));                   \
    return __warploom::__same_bits<T>(__bits);                                                             \
  }
#define __WL_BASIC(name, sign, instruction, suffix)                        \
  __WL_INSTRUCTION(__WL_ONE, __h##name##suffix, instruction ".f16", "h")   \
  __WL_INSTRUCTION(__WL_TWO, __h##name##2##suffix, instruction ".f16x2", "r")
#else
#define __WL_BASIC(name, sign, instruction, suffix)                        \
  __WL_OF_FLOATS(__WL_ONE, __h##name##suffix, __WL_ROUNDED(__x sign __y))  \
  __WL_BY_ELEMENT(__h##name##2##suffix, __h##name##suffix)
#endif
#define __WL_VARIANTS(name, sign)                                                                                       \
  __WL_BASIC(name, sign, #name, )                                                                                       \
  __WL_BASIC(name, sign, #name ".rn", _rn)                                                                              \
  __WL_HOST_DEVICE __WL_ONE __h##name##_sat(__WL_ONE __a, __WL_ONE __b) { return __warploom::__saturated(__h##name(__a, __b)); } \
  __WL_BY_ELEMENT(__h##name##2_sat, __h##name##_sat)
__WL_VARIANTS(add, +) __WL_VARIANTS(sub, -) __WL_VARIANTS(mul, *)
__WL_OF_FLOATS(__WL_ONE, __hdiv, __WL_ROUNDED(__x / __y))
__WL_BY_ELEMENT(__h2div, __hdiv)
#undef __WL_VARIANTS
#undef __WL_BASIC
#undef __WL_INSTRUCTION

#ifdef __CUDA_ARCH__
#define __WL_FMA(T, name, suffix, reg)                                                            \
  __WL_HOST_DEVICE T name(T __a, T __b, T __c) {                                                  \
    auto __bits = __warploom::__bits_of(__c);                                                     \
    asm("fma.rn." __WL_PTX suffix " %0, %1, %2, %0;"                                              \
        : "+" reg(__bits) : reg(__warploom::__bits_of(__a)), reg(__warploom::__bits_of(__b)));    \
    return __warploom::__same_bits<T>(__bits);                                                    \
  }
__WL_FMA(__WL_ONE, __hfma, "", "h")
__WL_FMA(__WL_TWO, __hfma2, "x2", "r")
#undef __WL_FMA
#else
__WL_HOST_DEVICE __WL_ONE __hfma(__WL_ONE __a, __WL_ONE __b, __WL_ONE __c) {
  return __WL_ROUNDED(__warploom::__fused(__warploom::__wide(__a), __warploom::__wide(__b), __warploom::__wide(__c)));
}
__WL_HOST_DEVICE __WL_TWO __hfma2(__WL_TWO __a, __WL_TWO __b, __WL_TWO __c) {
  return {__hfma(__a.x, __b.x, __c.x), __hfma(__a.y, __b.y, __c.y)};
}
#endif
#define __WL_LIMITED(suffix, limit)                                                      \
  __WL_HOST_DEVICE __WL_ONE __hfma##suffix(__WL_ONE __a, __WL_ONE __b, __WL_ONE __c) {   \
    return __warploom::limit(__hfma(__a, __b, __c));                                     \
  }                                                                                      \
  __WL_HOST_DEVICE __WL_TWO __hfma2##suffix(__WL_TWO __a, __WL_TWO __b, __WL_TWO __c) {  \
    return {__hfma##suffix(__a.x, __b.x, __c.x), __hfma##suffix(__a.y, __b.y, __c.y)};   \
  }
__WL_LIMITED(_sat, __saturated)
__WL_LIMITED(_relu, __rectified)
#undef __WL_LIMITED

__WL_HOST_DEVICE __WL_ONE __hneg(__WL_ONE __a) { return __WL_ROUNDED(-__warploom::__wide(__a)); }
__WL_HOST_DEVICE __WL_ONE __habs(__WL_ONE __a) { return __WL_ROUNDED(__builtin_fabsf(__warploom::__wide(__a))); }
__WL_HOST_DEVICE __WL_TWO __hneg2(__WL_TWO __a) { return {__hneg(__a.x), __hneg(__a.y)}; }
__WL_HOST_DEVICE __WL_TWO __habs2(__WL_TWO __a) { return {__habs(__a.x), __habs(__a.y)}; }
// The pairs are complex numbers.
__WL_HOST_DEVICE __WL_TWO __hcmadd(__WL_TWO __a, __WL_TWO __b, __WL_TWO __c) {
  return {__hfma(__hneg(__a.y), __b.y, __hfma(__a.x, __b.x, __c.x)), __hfma(__a.y, __b.x, __hfma(__a.x, __b.y, __c.y))};
}

__WL_HOST_DEVICE bool __hisnan(__WL_ONE __a) { return __builtin_isnan(__warploom::__wide(__a)); }
__WL_HOST_DEVICE __WL_TWO __hisnan2(__WL_TWO __a) { return {__WL_ROUNDED(__hisnan(__a.x)), __WL_ROUNDED(__hisnan(__a.y))}; }
__WL_HOST_DEVICE int __hisinf(__WL_ONE __a) {
  return (__warploom::__wide(__a) == __builtin_inff()) - (__warploom::__wide(__a) == -__builtin_inff());
}

// Of two zeros, `zeros` combines the signs so that -0 is the lesser.
#define __WL_EXTREME(name, sign, zeros)                                                                             \
  __WL_OF_FLOATS(__WL_ONE, name,                                                                                    \
                 __x == __y ? __WL_NAME(__ushort_as_, )(__warploom::__bits_of(__a) zeros __warploom::__bits_of(__b)) \
                            : __WL_ROUNDED(__x sign __y || __y != __y ? __x : __y))                                 \
  __WL_OF_FLOATS(__WL_ONE, name##_nan, __builtin_isunordered(__x, __y) ? __WL_NAME(__ushort_as_, )(0x7fff) : name(__a, __b)) \
  __WL_BY_ELEMENT(name##2, name)                                                                                    \
  __WL_BY_ELEMENT(name##2_nan, name##_nan)
__WL_EXTREME(__hmin, <, |)
__WL_EXTREME(__hmax, >, &)
#undef __WL_EXTREME

#define __WL_COMPARISON(name, test)                                                                                 \
  __WL_OF_FLOATS(bool, __h##name, test)                                                                             \
  __WL_HOST_DEVICE bool __hb##name##2(__WL_TWO __a, __WL_TWO __b) { return __h##name(__a.x, __b.x) && __h##name(__a.y, __b.y); } \
  __WL_HOST_DEVICE __WL_TWO __h##name##2(__WL_TWO __a, __WL_TWO __b) {                                              \
    return __WL_NAME(__floats2, 2_rn)(__h##name(__a.x, __b.x), __h##name(__a.y, __b.y));                            \
  }                                                                                                                 \
  __WL_HOST_DEVICE unsigned __h##name##2_mask(__WL_TWO __a, __WL_TWO __b) {                                         \
    return __h##name(__a.x, __b.x) * 0xffffu | __h##name(__a.y, __b.y) * 0xffff0000u;                               \
  }
// A name that ends in `u` also holds where a NaN takes part.
#define __WL_RELATION(name, test) __WL_COMPARISON(name, test) __WL_COMPARISON(name##u, __builtin_isunordered(__x, __y) || test)
__WL_RELATION(eq, __x == __y) __WL_RELATION(ne, __builtin_islessgreater(__x, __y))
__WL_RELATION(lt, __x < __y) __WL_RELATION(le, __x <= __y) __WL_RELATION(gt, __x > __y) __WL_RELATION(ge, __x >= __y)
#undef __WL_RELATION
#undef __WL_COMPARISON

#define __WL_OPERATOR(T, sign, function)                                                           \
  __WL_HOST_DEVICE T operator sign(const T &__a, const T &__b) { return function(__a, __b); }      \
  __WL_HOST_DEVICE T &operator sign##=(T &__a, const T &__b) { return __a = function(__a, __b); }
#define __WL_STEP(T, sign, function, one)                                        \
  __WL_HOST_DEVICE T &operator sign(T &__a) { return __a = function(__a, one); } \
  __WL_HOST_DEVICE T operator sign(T &__a, int) {                                \
    const T __before = __a;                                                      \
    return sign __a, __before;                                                   \
  }
#define __WL_TEST(T, sign, function) \
  __WL_HOST_DEVICE bool operator sign(const T &__a, const T &__b) { return function(__a, __b); }
// The names of functions on pairs end in `two`, and those that compare both elements have `both` inside.
#define __WL_ALL_OPERATORS(T, two, both, divide, one)                                                       \
  __WL_OPERATOR(T, +, __hadd##two) __WL_OPERATOR(T, -, __hsub##two)                                         \
  __WL_OPERATOR(T, *, __hmul##two) __WL_OPERATOR(T, /, divide)                                              \
  __WL_STEP(T, ++, __hadd##two, one) __WL_STEP(T, --, __hsub##two, one)                                     \
  __WL_TEST(T, ==, __h##both##eq##two) __WL_TEST(T, !=, __h##both##neu##two)                                \
  __WL_TEST(T, <, __h##both##lt##two) __WL_TEST(T, <=, __h##both##le##two)                                  \
  __WL_TEST(T, >, __h##both##gt##two) __WL_TEST(T, >=, __h##both##ge##two)                                  \
  __WL_HOST_DEVICE T operator+(const T &__a) { return __a; }                                                \
  __WL_HOST_DEVICE T operator-(const T &__a) { return __hneg##two(__a); }
#ifdef __WL_OPERATORS
__WL_ALL_OPERATORS(__WL_ONE, , , __hdiv, __WL_ROUNDED(1))
#endif
#ifdef __WL_PAIR_OPERATORS
__WL_ALL_OPERATORS(__WL_TWO, 2, b, __h2div, __WL_NAME(__float2, 2_rn)(1))
#endif
#undef __WL_ALL_OPERATORS
#undef __WL_TEST
#undef __WL_STEP
#undef __WL_OPERATOR
#undef __WL_OF_FLOATS
#undef __WL_BY_ELEMENT
#undef __WL_ROUNDED
