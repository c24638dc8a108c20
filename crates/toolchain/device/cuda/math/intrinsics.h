// The floating-point intrinsics: bit casts, directed rounding, conversions and fast approximations.
#pragma once

#define __WL_BIT_CAST(To, name, From) \
  __WL_MATH To name(From __x) { return __builtin_bit_cast(To, __x); }
__WL_BIT_CAST(int, __float_as_int, float)
__WL_BIT_CAST(unsigned, __float_as_uint, float)
__WL_BIT_CAST(float, __int_as_float, int)
__WL_BIT_CAST(float, __uint_as_float, unsigned)
__WL_BIT_CAST(long long, __double_as_longlong, double)
__WL_BIT_CAST(double, __longlong_as_double, long long)
#undef __WL_BIT_CAST

__WL_MATH int __double2hiint(double __x) { return int(__double_as_longlong(__x) >> 32); }
__WL_MATH int __double2loint(double __x) { return int(__double_as_longlong(__x)); }
__WL_MATH double __hiloint2double(int __hi, int __lo) {
  return __longlong_as_double((unsigned long long)unsigned(__hi) << 32 | unsigned(__lo));
}

// `mode` is CUDA's name for a rounding direction, and `ptx` is PTX's.
#define __WL_ARITHMETIC(T, t, mode, ptx)                                                    \
  __WL_MATH T __##t##add_##mode(T __x, T __y) { return __nvvm_add_##ptx##_##t(__x, __y); }  \
  __WL_MATH T __##t##sub_##mode(T __x, T __y) { return __nvvm_add_##ptx##_##t(__x, -__y); } \
  __WL_MATH T __##t##mul_##mode(T __x, T __y) { return __nvvm_mul_##ptx##_##t(__x, __y); }  \
  __WL_MATH T __##t##div_##mode(T __x, T __y) { return __nvvm_div_##ptx##_##t(__x, __y); }  \
  __WL_MATH T __##t##rcp_##mode(T __x) { return __nvvm_rcp_##ptx##_##t(__x); }              \
  __WL_MATH T __##t##sqrt_##mode(T __x) { return __nvvm_sqrt_##ptx##_##t(__x); }
#define __WL_FMA(T, name, builtin) \
  __WL_MATH T name(T __x, T __y, T __z) { return builtin(__x, __y, __z); }
#define __WL_CONVERT(To, name, From, builtin) \
  __WL_MATH To name(From __x) { return builtin(__x); }
#define __WL_CONVERSIONS(T, t, mode, ptx)                                         \
  __WL_CONVERT(int, __##T##2int_##mode, T, __nvvm_##t##2i_##ptx)                  \
  __WL_CONVERT(unsigned, __##T##2uint_##mode, T, __nvvm_##t##2ui_##ptx)           \
  __WL_CONVERT(long long, __##T##2ll_##mode, T, __nvvm_##t##2ll_##ptx)            \
  __WL_CONVERT(unsigned long long, __##T##2ull_##mode, T, __nvvm_##t##2ull_##ptx) \
  __WL_CONVERT(T, __int2##T##_##mode, int, __nvvm_i2##t##_##ptx)                  \
  __WL_CONVERT(T, __uint2##T##_##mode, unsigned, __nvvm_ui2##t##_##ptx)           \
  __WL_CONVERT(T, __ll2##T##_##mode, long long, __nvvm_ll2##t##_##ptx)            \
  __WL_CONVERT(T, __ull2##T##_##mode, unsigned long long, __nvvm_ull2##t##_##ptx)
#define __WL_DIRECTED(mode, ptx)                            \
  __WL_ARITHMETIC(float, f, mode, ptx)                      \
  __WL_ARITHMETIC(double, d, mode, ptx)                     \
  __WL_FMA(float, __fmaf_##mode, __nvvm_fma_##ptx##_f)      \
  __WL_FMA(float, __fmaf_ieee_##mode, __nvvm_fma_##ptx##_f) \
  __WL_FMA(double, __fma_##mode, __nvvm_fma_##ptx##_d)      \
  __WL_CONVERSIONS(float, f, mode, ptx)                     \
  __WL_CONVERSIONS(double, d, mode, ptx)                    \
  __WL_CONVERT(float, __double2float_##mode, double, __nvvm_d2f_##ptx)
__WL_DIRECTED(rn, rn)
__WL_DIRECTED(rz, rz)
__WL_DIRECTED(ru, rp)
__WL_DIRECTED(rd, rm)
#undef __WL_DIRECTED
#undef __WL_CONVERSIONS
#undef __WL_CONVERT
#undef __WL_FMA
#undef __WL_ARITHMETIC

__WL_MATH float __frsqrt_rn(float __x) { return float(__drcp_rn(__dsqrt_rn(__x))); }
__WL_MATH float __saturatef(float __x) { return __nvvm_saturate_f(__x); }

__WL_MATH float __fdividef(float __x, float __y) { return __nvvm_div_approx_f(__x, __y); }
__WL_MATH float __sinf(float __x) { return __nvvm_sin_approx_f(__x); }
__WL_MATH float __cosf(float __x) { return __nvvm_cos_approx_f(__x); }
__WL_MATH float __tanf(float __x) { return __fdividef(__sinf(__x), __cosf(__x)); }
__WL_MATH void __sincosf(float __x, float *__sine, float *__cosine) {
  *__sine = __sinf(__x);
  *__cosine = __cosf(__x);
}
__WL_MATH float __exp2f(float __x) { return __nvvm_ex2_approx_f(__x); }
__WL_MATH float __expf(float __x) { return __exp2f(__x * 1.442695041f); }
__WL_MATH float __exp10f(float __x) { return __exp2f(__x * 3.321928095f); }
__WL_MATH float __log2f(float __x) { return __nvvm_lg2_approx_f(__x); }
__WL_MATH float __logf(float __x) { return __log2f(__x) * 0.6931471806f; }
__WL_MATH float __log10f(float __x) { return __log2f(__x) * 0.3010299957f; }
__WL_MATH float __powf(float __x, float __y) { return __exp2f(__y * __log2f(__x)); }

#define __WL_CLASSIFY(name, T, builtin) \
  __WL_MATH int name(T __x) { return builtin(__x); }
__WL_CLASSIFY(__finitef, float, __builtin_isfinite)
__WL_CLASSIFY(__finite, double, __builtin_isfinite)
__WL_CLASSIFY(__isinff, float, __builtin_isinf)
__WL_CLASSIFY(__isinf, double, __builtin_isinf)
__WL_CLASSIFY(__isnanf, float, __builtin_isnan)
__WL_CLASSIFY(__isnan, double, __builtin_isnan)
__WL_CLASSIFY(__signbitf, float, __builtin_signbit)
__WL_CLASSIFY(__signbit, double, __builtin_signbit)
#undef __WL_CLASSIFY
