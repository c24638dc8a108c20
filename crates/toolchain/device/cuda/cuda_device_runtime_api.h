/* Launches from a kernel. Thrust and CUB name these functions in code that they do not use. Nothing defines them. */
#ifndef __CUDA_DEVICE_RUNTIME_API_H__
#define __CUDA_DEVICE_RUNTIME_API_H__

#include "cuda_runtime_api.h"

#ifdef __CUDA__
extern "C" {
__device__ void *cudaGetParameterBuffer(size_t alignment, size_t size);
__device__ cudaError_t cudaLaunchDevice(void *kernel, void *parameters, dim3 grid, dim3 block, unsigned sharedBytes,
                                        cudaStream_t stream);
__host__ __device__ cudaError_t __cudaDeviceSynchronizeDeprecationAvoidance();
}
#endif

#endif
