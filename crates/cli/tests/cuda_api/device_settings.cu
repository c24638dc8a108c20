// Properties that programs divide by, settings that read back, and what a reset forgets.
#include "show.h"

__device__ int launches = 10;
__global__ void count() { launches++; }

int countOnce() {
  int value = 0;
  count<<<1, 1>>>();
  cudaMemcpyFromSymbol(&value, launches, sizeof value);
  return value;
}

int main() {
  const cudaDeviceAttr divisors[] = {cudaDevAttrClockRate,           cudaDevAttrMemoryClockRate,
                                     cudaDevAttrGlobalMemoryBusWidth, cudaDevAttrL2CacheSize,
                                     cudaDevAttrMultiProcessorCount,  cudaDevAttrMaxThreadsPerMultiProcessor,
                                     cudaDevAttrMaxBlocksPerMultiprocessor, cudaDevAttrMaxSharedMemoryPerBlockOptin};
  int value;
  for (cudaDeviceAttr attribute : divisors)
    if (cudaDeviceGetAttribute(&value, attribute, 0) || value <= 0) printf("attribute %d is not positive\n", attribute);
  SHOW(cudaDeviceGetAttribute(&value, cudaDeviceAttr(0), 0));
  SHOW(cudaDeviceGetAttribute(&value, cudaDevAttrWarpSize, -1));

  cudaDeviceProp wanted = {};
  wanted.major = 1;
  SHOW(cudaChooseDevice(&value, &wanted));
  SHOW(cudaDeviceCanAccessPeer(&value, 0, 0));
  printf("its own peer: %d\n", value);
  SHOW(cudaDeviceEnablePeerAccess(0, 0));
  SHOW(cudaDeviceDisablePeerAccess(0));
  SHOW(cudaSetDeviceFlags(cudaDeviceScheduleSpin | cudaDeviceScheduleYield));
  SHOW(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync | cudaDeviceMapHost));

  size_t heap;
  unsigned flags;
  cudaFuncCache cache;
  SHOW(cudaDeviceSetLimit(cudaLimitMallocHeapSize, 32 << 20));
  SHOW(cudaDeviceSetLimit(cudaLimit(7 + 92), 1));
  SHOW(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
  for (int round = 0; round < 2; round++) {
    cudaDeviceGetLimit(&heap, cudaLimitMallocHeapSize);
    cudaDeviceGetCacheConfig(&cache);
    cudaGetDeviceFlags(&flags);
    int first = countOnce();
    printf("heap %zu MiB, cache %d, flags %u, launches %d %d\n", heap >> 20, cache, flags, first, countOnce());
    SHOW(cudaDeviceReset());
  }
}
