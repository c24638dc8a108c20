/* The types of the driver functions that programs commonly look up with cudaGetDriverEntryPoint. */
#ifndef CUDATYPEDEFS_H
#define CUDATYPEDEFS_H

#include "cuda.h"

#define __WL_POINTER(name, version) typedef __typeof__(&name) PFN_##name, PFN_##name##_v##version;
__WL_POINTER(cuInit, 2000)
__WL_POINTER(cuDriverGetVersion, 2020)
__WL_POINTER(cuGetErrorName, 6000)
__WL_POINTER(cuGetErrorString, 6000)
__WL_POINTER(cuGetProcAddress, 12000)
__WL_POINTER(cuDeviceGet, 2000)
__WL_POINTER(cuDeviceGetAttribute, 2000)
__WL_POINTER(cuCtxGetCurrent, 4000)
__WL_POINTER(cuCtxSetCurrent, 4000)
__WL_POINTER(cuCtxGetDevice, 2000)
__WL_POINTER(cuLaunchKernel, 4000)
#undef __WL_POINTER

/* No lookup finds these. */
#define __WL_TENSOR CUtensorMap *, CUtensorMapDataType, cuuint32_t, void *, const cuuint64_t *, const cuuint64_t *
#define __WL_LAYOUT \
  const cuuint32_t *, CUtensorMapInterleave, CUtensorMapSwizzle, CUtensorMapL2promotion, CUtensorMapFloatOOBfill
typedef CUresult (*PFN_cuTensorMapEncodeTiled_v12000)(__WL_TENSOR, const cuuint32_t *, __WL_LAYOUT);
typedef CUresult (*PFN_cuTensorMapEncodeIm2col_v12000)(__WL_TENSOR, const int *, const int *, cuuint32_t, cuuint32_t,
                                                       __WL_LAYOUT);
typedef PFN_cuTensorMapEncodeTiled_v12000 PFN_cuTensorMapEncodeTiled;
typedef PFN_cuTensorMapEncodeIm2col_v12000 PFN_cuTensorMapEncodeIm2col;
#undef __WL_LAYOUT
#undef __WL_TENSOR

#endif
