/* cuFFT: discrete Fourier transforms. */
#ifndef _CUFFT_H_
#define _CUFFT_H_

#include "cuComplex.h"
#include "cuda_runtime.h"
#include "library_types.h"

#ifdef __cplusplus
extern "C" {
#endif

#define CUFFT_VER_MAJOR 11
#define CUFFT_VER_MINOR 0
#define CUFFT_VER_PATCH 0
#define CUFFT_VERSION 11000
#define CUFFTAPI

#define CUFFT_FORWARD (-1)
#define CUFFT_INVERSE 1

typedef enum cufftResult_t {
#define WARPLOOM_STATUS(name, code, description) name = code,
#include "tables/cufft_statuses.def"
#undef WARPLOOM_STATUS
} cufftResult, cufftResult_t;

typedef enum cufftType_t {
  CUFFT_C2C = 0x29, CUFFT_R2C = 0x2a, CUFFT_C2R = 0x2c, CUFFT_Z2Z = 0x69, CUFFT_D2Z = 0x6a, CUFFT_Z2D = 0x6c
} cufftType, cufftType_t;

typedef int cufftHandle;
typedef float cufftReal;
typedef double cufftDoubleReal;
typedef cuComplex cufftComplex;
typedef cuDoubleComplex cufftDoubleComplex;

#define __WL_IN_STEPS(name, ...)                                                       \
  cufftResult cufftMakePlan##name(cufftHandle plan, __VA_ARGS__, size_t *workSize);    \
  cufftResult cufftGetSize##name(cufftHandle plan, __VA_ARGS__, size_t *workSize);
#define __WL_PLANNERS(name, ...)                                    \
  __WL_IN_STEPS(name, __VA_ARGS__)                                  \
  cufftResult cufftPlan##name(cufftHandle *plan, __VA_ARGS__);      \
  cufftResult cufftEstimate##name(__VA_ARGS__, size_t *workSize);
#define __WL_MANY(I) int rank, I *n, I *inembed, I istride, I idist, I *onembed, I ostride, I odist, cufftType type, I batch
__WL_PLANNERS(1d, int nx, cufftType type, int batch)
__WL_PLANNERS(2d, int nx, int ny, cufftType type)
__WL_PLANNERS(3d, int nx, int ny, int nz, cufftType type)
__WL_PLANNERS(Many, __WL_MANY(int))
__WL_IN_STEPS(Many64, __WL_MANY(long long))
#undef __WL_IN_STEPS
#undef __WL_PLANNERS
#undef __WL_MANY

cufftResult cufftCreate(cufftHandle *plan);
cufftResult cufftDestroy(cufftHandle plan);
cufftResult cufftSetStream(cufftHandle plan, cudaStream_t stream);
cufftResult cufftGetSize(cufftHandle plan, size_t *workSize);
cufftResult cufftSetWorkArea(cufftHandle plan, void *workArea);
cufftResult cufftSetAutoAllocation(cufftHandle plan, int autoAllocate);
cufftResult cufftGetVersion(int *version);
cufftResult cufftGetProperty(libraryPropertyType type, int *value);

cufftResult cufftExecC2C(cufftHandle plan, cufftComplex *idata, cufftComplex *odata, int direction);
cufftResult cufftExecR2C(cufftHandle plan, cufftReal *idata, cufftComplex *odata);
cufftResult cufftExecC2R(cufftHandle plan, cufftComplex *idata, cufftReal *odata);
cufftResult cufftExecZ2Z(cufftHandle plan, cufftDoubleComplex *idata, cufftDoubleComplex *odata, int direction);
cufftResult cufftExecD2Z(cufftHandle plan, cufftDoubleReal *idata, cufftDoubleComplex *odata);
cufftResult cufftExecZ2D(cufftHandle plan, cufftDoubleComplex *idata, cufftDoubleReal *odata);

#ifdef __cplusplus
}
#endif

#endif
