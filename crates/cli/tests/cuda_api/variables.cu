// Device variables from the host, and managed ones before, between and after kernels.
#include "show.h"

__managed__ int counter = 40;
__managed__ double samples[4] = {0.5, 1.5};
__device__ int plain = 7;
namespace inner {
static __constant__ int scale[2] = {2, 3};
}

__global__ void work(int *throughArgument) {
  atomicAdd(&counter, 1);
  atomicAdd(throughArgument, 10);
  samples[threadIdx.x] *= inner::scale[threadIdx.x % 2];
  if (threadIdx.x == 0) samples[3] = plain++;
}

int main() {
  printf("before any call: %d %g %g %g\n", counter, samples[0], samples[1], samples[2]);
  counter++;
  samples[2] = 4;
  work<<<1, 3>>>(&counter);
  SHOW(cudaDeviceSynchronize());
  printf("after a kernel: %d %g %g %g %g\n", counter, samples[0], samples[1], samples[2], samples[3]);

  int value = 5;
  cudaPointerAttributes attributes;
  cudaPointerGetAttributes(&attributes, &samples[1]);
  printf("type %d\n", attributes.type);
  SHOW(cudaMemset(&counter, 0, sizeof counter));
  SHOW(cudaDeviceSynchronize());
  printf("cleared: %d\n", counter);
  SHOW(cudaMemcpyToSymbol(plain, &value, 4, 0, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpyFromSymbol(&value, plain, 4, 0, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpyToSymbol("plain", &value, 4));
  SHOW(cudaMemcpyToSymbol(inner::scale, &value, 4, 8));
  SHOW(cudaMemcpyToSymbolAsync(inner::scale, &value, 4, 4));
  SHOW(cudaMemcpyFromSymbol(&value, plain, 4));
  printf("plain %d\n", value);
  work<<<1, 2>>>(&counter);
  SHOW(cudaDeviceSynchronize());
  printf("again: %d %g %g\n", counter, samples[0], samples[1]);
}
