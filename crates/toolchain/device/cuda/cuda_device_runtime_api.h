/* Launches from a kernel. Thrust and CUB name these in code that they do not use. See `device_runtime.h`. */
#ifndef __CUDA_DEVICE_RUNTIME_API_H__
#define __CUDA_DEVICE_RUNTIME_API_H__

#include "cuda_runtime_api.h"

#define cudaStreamTailLaunch ((cudaStream_t)0x3)
#define cudaStreamFireAndForget ((cudaStream_t)0x4)

#ifdef __CUDA__
extern "C" {
__device__ void *cudaGetParameterBuffer(size_t alignment, size_t size);
__device__ cudaError_t cudaLaunchDevice(void *kernel, void *parameters, dim3 grid, dim3 block, unsigned sharedBytes = 0,
                                        cudaStream_t stream = 0);
__host__ __device__ cudaError_t __cudaDeviceSynchronizeDeprecationAvoidance();
}
#endif

#endif
