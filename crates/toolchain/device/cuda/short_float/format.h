/* All of one 16-bit float format. cuda_fp16.h and cuda_bf16.h each describe theirs with the macros that are
   undefined at the end, and include this. `__WL_NAME` spells a function's name around the name of the format. */
#include "../vector_functions.h"

typedef struct __align__(2) { unsigned short x; } __WL_ONE_RAW;
typedef struct __align__(4) { unsigned short x, y; } __WL_TWO_RAW;

#ifdef __cplusplus
extern "C++" {
#include "rounding.h"
#include "types.h"
#include "conversions.h"
#include "arithmetic.h"
#ifdef __CUDA__
#include "device.h"
#endif
}
#endif

#undef __WL_ONE
#undef __WL_ONE_RAW
#undef __WL_TWO
#undef __WL_TWO_RAW
#undef __WL_NAME
#undef __WL_DUPLICATE
#undef __WL_PTX
#undef __WL_FRACTION_BITS
#undef __WL_CONVERSIONS
#undef __WL_OPERATORS
#undef __WL_PAIR_OPERATORS
