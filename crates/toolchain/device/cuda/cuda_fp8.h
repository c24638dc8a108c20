/* The 8-bit floats: E4M3, which has no infinity, and E5M2. They only convert; arithmetic is done in wider types. */
#ifndef __CUDA_FP8_H__
#define __CUDA_FP8_H__
#define __CUDA_FP8_TYPES_EXIST__

#include "cuda_bf16.h"
#include "cuda_fp16.h"

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned __nv_fp8x4_storage_t;
typedef enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE } __nv_saturation_t;
typedef enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 } __nv_fp8_interpretation_t;

#ifdef __cplusplus
extern "C++" {

#define __WL_HOW __nv_saturation_t __saturation, __nv_fp8_interpretation_t __format

__WL_HOST_DEVICE __nv_fp8_storage_t __nv_cvt_float_to_fp8(float __value, __WL_HOW) {
  const int __fraction = __format == __NV_E4M3 ? 3 : 2, __bias = __format == __NV_E4M3 ? 7 : 15;
  const unsigned __largest = __format == __NV_E4M3 ? 0x7e : 0x7b;
  const unsigned __bits = __warploom::__same_bits<unsigned>(__value), __size = __bits & 0x7fffffff;
  if (__size > 0x7f800000) return 0x7f;
  /* Counted from the format's least normal number. Adding 2^23 rounds a small number to a whole one. */
  const int __exponent = int(__size >> 23) - 128 + __bias, __dropped = 23 - __fraction;
  const float __units = __builtin_fabsf(__value) * float(1 << (__bias - 1 + __fraction));
  const unsigned __moved = __size - (unsigned(127 - __bias) << 23);
  const unsigned __kept = __exponent < 0 ? __warploom::__same_bits<unsigned>(__units + 8388608.0f) & 0xff
                                         : (__moved + (1u << (__dropped - 1)) - 1 + (__moved >> __dropped & 1)) >> __dropped;
  const unsigned __sign = __bits >> 24 & 0x80;
  if (__kept <= __largest) return __sign | __kept;
  return __saturation == __NV_SATFINITE ? __sign | __largest : __format == __NV_E4M3 ? 0x7f : __sign | 0x7c;
}

__WL_HOST_DEVICE __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t __bits, __nv_fp8_interpretation_t __format) {
  const unsigned __size = __bits & 0x7f;
  if (__format == __NV_E4M3 ? __size == 0x7f : __size > 0x7c) return {0x7fff};
  if (__format == __NV_E5M2) return {(unsigned short)(__bits << 8)};
  /* In a half's fields, the number is too small by the difference of the biases. */
  return __float2half(__half2float(__ushort_as_half((__bits & 0x80) << 8 | __size << 7)) * 256);
}

__WL_HOST_DEVICE __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t __bits, __nv_fp8_interpretation_t __format) {
  return {__nv_cvt_fp8_to_halfraw(__bits & 0xff, __format).x, __nv_cvt_fp8_to_halfraw(__bits >> 8, __format).x};
}

#define __WL_FROM(name, T, wide)                                                        \
  __WL_HOST_DEVICE __nv_fp8_storage_t __nv_cvt_##name##_to_fp8(T __value, __WL_HOW) {   \
    return __nv_cvt_float_to_fp8(wide(__value), __saturation, __format);                \
  }
__WL_FROM(double, double, __warploom::__to_odd)
__WL_FROM(halfraw, __half_raw, __half2float)
__WL_FROM(bfloat16raw, __nv_bfloat16_raw, __bfloat162float)
#undef __WL_FROM

#define __WL_FROM(name, Pair)                                                                \
  __WL_HOST_DEVICE __nv_fp8x2_storage_t __nv_cvt_##name##2_to_fp8x2(Pair __pair, __WL_HOW) { \
    return __nv_cvt_##name##_to_fp8({__pair.x}, __saturation, __format) |                    \
           __nv_cvt_##name##_to_fp8({__pair.y}, __saturation, __format) << 8;                \
  }
__WL_FROM(float, float2)
__WL_FROM(double, double2)
__WL_FROM(halfraw, __half2_raw)
__WL_FROM(bfloat16raw, __nv_bfloat162_raw)
#undef __WL_FROM
#undef __WL_HOW

/* The constructors saturate. */
#define __WL_MEMBER __host__ __device__ __attribute__((always_inline)) explicit
#define __WL_INTEGER(One, T)                                             \
  __WL_MEMBER One(T __value) : One(__warploom::__to_odd(__value)) {}     \
  __WL_MEMBER operator T() const { return __warploom::__to_integer<T, __warploom::__rz>(float(*this)); }
#define __WL_FORMAT(One, Two, Four, format)                                                                         \
  struct __align__(1) One {                                                                                         \
    __nv_fp8_storage_t __x;                                                                                         \
    One() = default;                                                                                                \
    __WL_MEMBER One(float __a) : __x(__nv_cvt_float_to_fp8(__a, __NV_SATFINITE, format)) {}                         \
    __WL_MEMBER One(double __a) : One(__warploom::__to_odd(__a)) {}                                                 \
    __WL_MEMBER One(__half __a) : One(__half2float(__a)) {}                                                         \
    __WL_MEMBER One(__nv_bfloat16 __a) : One(__bfloat162float(__a)) {}                                              \
    __WL_MEMBER operator __half() const { return __nv_cvt_fp8_to_halfraw(__x, format); }                            \
    __WL_MEMBER operator float() const { return __half2float(__nv_cvt_fp8_to_halfraw(__x, format)); }               \
    __WL_MEMBER operator double() const { return float(*this); }                                                    \
    __WL_MEMBER operator __nv_bfloat16() const { return __float2bfloat16(float(*this)); }                           \
    __WL_MEMBER operator bool() const { return __x & 0x7f; }                                                        \
    __WL_INTEGER(One, char) __WL_INTEGER(One, signed char) __WL_INTEGER(One, unsigned char)                         \
    __WL_INTEGER(One, short) __WL_INTEGER(One, unsigned short) __WL_INTEGER(One, int) __WL_INTEGER(One, unsigned)   \
    __WL_INTEGER(One, long) __WL_INTEGER(One, unsigned long)                                                        \
    __WL_INTEGER(One, long long) __WL_INTEGER(One, unsigned long long)                                              \
  };                                                                                                                \
  struct __align__(2) Two {                                                                                         \
    __nv_fp8x2_storage_t __x;                                                                                       \
    Two() = default;                                                                                                \
    __WL_MEMBER Two(float2 __a) : __x(__nv_cvt_float2_to_fp8x2(__a, __NV_SATFINITE, format)) {}                     \
    __WL_MEMBER Two(double2 __a) : __x(__nv_cvt_double2_to_fp8x2(__a, __NV_SATFINITE, format)) {}                   \
    __WL_MEMBER Two(__half2 __a) : Two(__half22float2(__a)) {}                                                      \
    __WL_MEMBER Two(__nv_bfloat162 __a) : Two(__bfloat1622float2(__a)) {}                                           \
    __WL_MEMBER operator __half2() const { return __nv_cvt_fp8x2_to_halfraw2(__x, format); }                        \
    __WL_MEMBER operator float2() const { return __half22float2(__nv_cvt_fp8x2_to_halfraw2(__x, format)); }         \
  };                                                                                                                \
  struct __align__(4) Four {                                                                                        \
    __nv_fp8x4_storage_t __x;                                                                                       \
    Four() = default;                                                                                               \
    template <class _Pair>                                                                                          \
    __WL_MEMBER Four(_Pair __low, _Pair __high) : __x(Two(__low).__x | unsigned(Two(__high).__x) << 16) {}          \
    __WL_MEMBER Four(float4 __a) : Four(float2{__a.x, __a.y}, float2{__a.z, __a.w}) {}                              \
    __WL_MEMBER Four(double4 __a) : Four(double2{__a.x, __a.y}, double2{__a.z, __a.w}) {}                           \
    __WL_MEMBER operator float4() const {                                                                           \
      const __half2 __low = __nv_cvt_fp8x2_to_halfraw2(__x & 0xffff, format);                                       \
      const __half2 __high = __nv_cvt_fp8x2_to_halfraw2(__x >> 16, format);                                         \
      return {__low2float(__low), __high2float(__low), __low2float(__high), __high2float(__high)};                  \
    }                                                                                                               \
  };
__WL_FORMAT(__nv_fp8_e4m3, __nv_fp8x2_e4m3, __nv_fp8x4_e4m3, __NV_E4M3)
__WL_FORMAT(__nv_fp8_e5m2, __nv_fp8x2_e5m2, __nv_fp8x4_e5m2, __NV_E5M2)
#undef __WL_FORMAT
#undef __WL_INTEGER
#undef __WL_MEMBER

} /* extern "C++" */
#endif

#endif
