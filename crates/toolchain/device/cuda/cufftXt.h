/* cuFFT's plans by data type. Callbacks, and plans for several devices, are left out. */
#ifndef _CUFFTXT_H_
#define _CUFFTXT_H_

#include "cufft.h"

#ifdef __cplusplus
extern "C" {
#endif

#define __WL_TYPED_PLANNER(name)                                                                                    \
  cufftResult name(cufftHandle plan, int rank, long long *n, long long *inembed, long long istride, long long idist, \
                   cudaDataType inputType, long long *onembed, long long ostride, long long odist,                  \
                   cudaDataType outputType, long long batch, size_t *workSize, cudaDataType executionType);
__WL_TYPED_PLANNER(cufftXtMakePlanMany)
__WL_TYPED_PLANNER(cufftXtGetSizeMany)
#undef __WL_TYPED_PLANNER

cufftResult cufftXtExec(cufftHandle plan, void *input, void *output, int direction);

#ifdef __cplusplus
}
#endif

#endif
