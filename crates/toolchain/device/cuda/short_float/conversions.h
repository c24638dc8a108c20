// Conversions, and moves between numbers and pairs.

#define __WL_FROM(name, T, mode)                                                                              \
  __WL_HOST_DEVICE __WL_ONE name(T __value) {                                                                 \
    return __WL_ONE_RAW{__warploom::__narrow<__WL_FRACTION_BITS, __warploom::mode>(__warploom::__to_odd(__value))}; \
  }
#define __WL_TO(name, T, mode) \
  __WL_HOST_DEVICE T name(__WL_ONE __value) { return __warploom::__to_integer<T, __warploom::mode>(__warploom::__wide(__value)); }
#define __WL_INTEGER(name, T, mode) \
  __WL_FROM(__WL_NAME(__##name##2, _##mode), T, __##mode) __WL_TO(__WL_NAME(__, 2##name##_##mode), T, __##mode)
#define __WL_MODE(mode)                                                             \
  __WL_FROM(__WL_NAME(__float2, _##mode), float, __##mode)                          \
  __WL_INTEGER(short, short, mode) __WL_INTEGER(ushort, unsigned short, mode)       \
  __WL_INTEGER(int, int, mode) __WL_INTEGER(uint, unsigned, mode)                   \
  __WL_INTEGER(ll, long long, mode) __WL_INTEGER(ull, unsigned long long, mode)
__WL_MODE(rn) __WL_MODE(rz) __WL_MODE(rd) __WL_MODE(ru)
__WL_FROM(__WL_NAME(__float2, ), float, __rn)
__WL_FROM(__WL_NAME(__double2, ), double, __rn)
__WL_TO(__WL_NAME(__, 2char_rz), signed char, __rz)
__WL_TO(__WL_NAME(__, 2uchar_rz), unsigned char, __rz)
#undef __WL_MODE
#undef __WL_INTEGER
#undef __WL_TO
#undef __WL_FROM

__WL_HOST_DEVICE float __WL_NAME(__, 2float)(__WL_ONE __a) { return __warploom::__wide(__a); }
__WL_HOST_DEVICE short __WL_NAME(__, _as_short)(__WL_ONE __a) { return short(__warploom::__bits_of(__a)); }
__WL_HOST_DEVICE unsigned short __WL_NAME(__, _as_ushort)(__WL_ONE __a) { return __warploom::__bits_of(__a); }
__WL_HOST_DEVICE __WL_ONE __WL_NAME(__short_as_, )(short __a) { return __WL_ONE_RAW{(unsigned short)__a}; }
__WL_HOST_DEVICE __WL_ONE __WL_NAME(__ushort_as_, )(unsigned short __a) { return __WL_ONE_RAW{__a}; }

__WL_HOST_DEVICE __WL_TWO __WL_NAME(__floats2, 2_rn)(float __a, float __b) {
  return {__WL_NAME(__float2, )(__a), __WL_NAME(__float2, )(__b)};
}
__WL_HOST_DEVICE __WL_TWO __WL_NAME(__float2, 2_rn)(float __a) { return __WL_NAME(__floats2, 2_rn)(__a, __a); }
__WL_HOST_DEVICE __WL_TWO __WL_NAME(__float22, 2_rn)(float2 __a) { return __WL_NAME(__floats2, 2_rn)(__a.x, __a.y); }
__WL_HOST_DEVICE float __low2float(__WL_TWO __a) { return __warploom::__wide(__a.x); }
__WL_HOST_DEVICE float __high2float(__WL_TWO __a) { return __warploom::__wide(__a.y); }
__WL_HOST_DEVICE float2 __WL_NAME(__, 22float2)(__WL_TWO __a) { return {__low2float(__a), __high2float(__a)}; }

__WL_HOST_DEVICE __WL_TWO __WL_NAME(make_, 2)(__WL_ONE __a, __WL_ONE __b) { return {__a, __b}; }
__WL_HOST_DEVICE __WL_TWO __WL_NAME(__halves2, 2)(__WL_ONE __a, __WL_ONE __b) { return {__a, __b}; }
__WL_HOST_DEVICE __WL_TWO __WL_DUPLICATE(__WL_ONE __a) { return {__a, __a}; }
__WL_HOST_DEVICE __WL_TWO __lowhigh2highlow(__WL_TWO __a) { return {__a.y, __a.x}; }
#define __WL_PART(name, member)                                                                              \
  __WL_HOST_DEVICE __WL_ONE __WL_NAME(name##2, )(__WL_TWO __a) { return __a.member; }                        \
  __WL_HOST_DEVICE __WL_TWO __WL_NAME(name##2, 2)(__WL_TWO __a) { return {__a.member, __a.member}; }         \
  __WL_HOST_DEVICE __WL_TWO __WL_NAME(name##s2, 2)(__WL_TWO __a, __WL_TWO __b) { return {__a.member, __b.member}; }
__WL_PART(__low, x)
__WL_PART(__high, y)
#undef __WL_PART
