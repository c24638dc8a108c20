// Rounding to and from 16-bit floats. A format is known by the number of its fraction bits: 10 or 7.
#pragma once

namespace __warploom {
enum __rounding { __rn, __rz, __rd, __ru };

template <class _To, class _From> __WL_HOST_DEVICE _To __same_bits(const _From &__from) {
  _To __to;
  __builtin_memcpy((void *)&__to, (const void *)&__from, sizeof __to);
  return __to;
}

template <int _Fraction> __WL_HOST_DEVICE float __widen(unsigned short __bits) {
  if (_Fraction == 7) return __same_bits<float>(unsigned(__bits) << 16);
#ifdef __CUDA_ARCH__
  float __wide;
  asm("cvt.f32.f16 %0, %1;" : "=f"(__wide) : "h"(__bits));
  return __wide;
#else
  const unsigned __size = __bits & 0x7fff, __bias = __size >= 0x7c00 ? 255 - 31 : 127 - 15;
  const float __wide = __size < 0x400 ? float(__size) / (1 << 24) : __same_bits<float>((__size << 13) + (__bias << 23));
  return __bits & 0x8000 ? -__wide : __wide;
#endif
}

template <int _Fraction, __rounding _Mode> __WL_HOST_DEVICE unsigned short __narrow_in_software(float __value) {
  const unsigned __bits = __same_bits<unsigned>(__value), __sign = __bits >> 16 & 0x8000, __size = __bits & 0x7fffffff;
  const unsigned __infinity = 0x7fff >> _Fraction << _Fraction;
  if (__size >= 0x7f800000) return __size == 0x7f800000 ? __sign | __infinity : 0x7fff;
  const bool __is_normal = __size >> 23, __outwards = _Mode == (__sign ? __rd : __ru);
  const unsigned __digits = (__size & 0x7fffff) | unsigned(__is_normal) << 23;
  // Counted from the format's least normal number.
  const int __exponent = int(__size >> 23) - __is_normal - 127 + (0x3fff >> _Fraction);
  const int __dropped = 23 - _Fraction + (__exponent >= 0 ? 0 : __exponent > -15 ? -__exponent : 15);
  const unsigned __lost = __digits & ((1u << __dropped) - 1), __tie = 1u << (__dropped - 1);
  unsigned __kept = (unsigned(__exponent < 0 ? 0 : __exponent) << _Fraction) + (__digits >> __dropped);
  __kept += _Mode == __rn ? __lost + (__kept & 1) > __tie : __outwards && __lost;
  return __sign | (__kept < __infinity ? __kept : _Mode == __rn || __outwards ? __infinity : __infinity - 1);
}

template <int _Fraction, __rounding _Mode = __rn> __WL_HOST_DEVICE unsigned short __narrow(float __value) {
#ifdef __CUDA_ARCH__
  if (_Mode == __rn) {
    unsigned short __bits;
    if (_Fraction == 7) asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(__bits) : "f"(__value));
    else asm("cvt.rn.f16.f32 %0, %1;" : "=h"(__bits) : "f"(__value));
    return __bits;
  }
#endif
  return __narrow_in_software<_Fraction, _Mode>(__value);
}

// A number as a float whose last bit is set if digits were lost. Narrowing that rounds as if it were the first step.
__WL_HOST_DEVICE float __to_odd(float __value) { return __value; }
__WL_HOST_DEVICE float __to_odd(double __value) {
  const float __near = float(__value);
  const bool __grew = __builtin_fabs(__near) > __builtin_fabs(__value);
  return __same_bits<float>((__same_bits<unsigned>(__near) - __grew) | (double(__near) != __value));
}
template <class _Integer> __WL_HOST_DEVICE float __to_odd(_Integer __value) {
  if (sizeof __value <= 2) return float(__value);
  if (sizeof __value <= 4) return __to_odd(double(__value));
  const bool __is_negative = !(__value > 0) && __value != 0;
  unsigned long long __size = __is_negative ? 0ull - __value : __value;
  if (__size >> 53) __size = (__size | ((__size & 0x7ff) + 0x7ff)) & ~0x7ffull;
  return __to_odd(__is_negative ? -double(__size) : double(__size));
}

// Saturates. A NaN gives 0, or the top bit of a 64-bit type.
template <class _Integer, __rounding _Mode> __WL_HOST_DEVICE _Integer __to_integer(float __value) {
  const bool __is_signed = _Integer(-1) < _Integer(1);
  const _Integer __top_bit = _Integer(1ull << (8 * sizeof(_Integer) - 1));
  const _Integer __least = __is_signed ? __top_bit : 0, __most = _Integer(~__least);
  const float __whole = _Mode == __rn   ? __builtin_rintf(__value)
                        : _Mode == __rd ? __builtin_floorf(__value)
                        : _Mode == __ru ? __builtin_ceilf(__value)
                                        : __value;
  if (__builtin_isnan(__whole)) return sizeof(_Integer) == 8 ? __top_bit : 0;
  return __whole <= float(__least) ? __least : __whole >= float(__most) ? __most : _Integer(__whole);
}

// `a * b + c` of widened numbers, rounded to odd. Their product is exact in a double.
__WL_HOST_DEVICE float __fused(double __a, double __b, double __c) {
  const double __product = __a * __b, __sum = __product + __c, __share = __sum - __product;
  const double __lost = (__product - (__sum - __share)) + (__c - __share);
  if (!(__lost < 0 || __lost > 0)) return __to_odd(__sum);
  return __to_odd(__same_bits<double>((__same_bits<unsigned long long>(__sum) - ((__lost < 0) != (__sum < 0))) | 1));
}
} // namespace __warploom
