/* IEEE 754's 16-bit float, `__half`, and its pair, `__half2`. */
#ifndef __CUDA_FP16_H__
#define __CUDA_FP16_H__
#define __CUDA_FP16_TYPES_EXIST__

#define __WL_ONE __half
#define __WL_ONE_RAW __half_raw
#define __WL_TWO __half2
#define __WL_TWO_RAW __half2_raw
#define __WL_NAME(before, after) before##half##after
#define __WL_DUPLICATE __half2half2
#define __WL_PTX "f16"
#define __WL_FRACTION_BITS 10
#ifndef __CUDA_NO_HALF_CONVERSIONS__
#define __WL_CONVERSIONS
#endif
#ifndef __CUDA_NO_HALF_OPERATORS__
#define __WL_OPERATORS
#endif
#ifndef __CUDA_NO_HALF2_OPERATORS__
#define __WL_PAIR_OPERATORS
#endif
#include "short_float/format.h"

#if defined(__cplusplus) && !defined(CUDA_NO_HALF)
typedef __half half, nv_half, __nv_half;
typedef __half2 half2, nv_half2, __nv_half2;
typedef __half_raw __nv_half_raw;
typedef __half2_raw __nv_half2_raw;
#endif

#define CUDART_ZERO_FP16 __ushort_as_half(0x0000)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)

#endif
