/* The upper half of a float, `__nv_bfloat16`, and its pair, `__nv_bfloat162`. */
#ifndef __CUDA_BF16_H__
#define __CUDA_BF16_H__
#define __CUDA_BF16_TYPES_EXIST__

#include "cuda_fp16.h"

#define __WL_ONE __nv_bfloat16
#define __WL_ONE_RAW __nv_bfloat16_raw
#define __WL_TWO __nv_bfloat162
#define __WL_TWO_RAW __nv_bfloat162_raw
#define __WL_NAME(before, after) before##bfloat16##after
#define __WL_DUPLICATE __bfloat162bfloat162
#define __WL_PTX "bf16"
#define __WL_FRACTION_BITS 7
#ifndef __CUDA_NO_BFLOAT16_CONVERSIONS__
#define __WL_CONVERSIONS
#endif
#ifndef __CUDA_NO_BFLOAT16_OPERATORS__
#define __WL_OPERATORS
#endif
#ifndef __CUDA_NO_BFLOAT162_OPERATORS__
#define __WL_PAIR_OPERATORS
#endif
#include "short_float/format.h"

#if defined(__cplusplus) && !defined(CUDA_NO_BFLOAT16)
typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;
#endif

#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)

#endif
