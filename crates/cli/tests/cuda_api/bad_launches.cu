// Launches that cannot start leave the device usable.
#include "show.h"

__global__ void nothing() {}
__global__ void __launch_bounds__(64) bounded() {}
template <int N> __global__ void sized(int *out) { *out = N; }
void notAKernel() {}

#define LAUNCH(...) __VA_ARGS__, printf("%s: %s\n", #__VA_ARGS__, cudaGetErrorName(cudaGetLastError()))

int main() {
  LAUNCH(nothing<<<dim3(1, 65536), 1>>>());
  LAUNCH(nothing<<<1, dim3(1, 1, 65)>>>());
  LAUNCH(nothing<<<1, dim3(32, 33)>>>());
  LAUNCH(bounded<<<1, 65>>>());
  for (int i = 0; i < 2; i++) LAUNCH(sized<3><<<1, 1, 50000>>>(nullptr));
  SHOW(cudaLaunchKernel((void *)notAKernel, 1, 1, nullptr, 0, 0));
  SHOW(cudaFuncSetAttribute(nothing, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20));
  SHOW(cudaFuncSetAttribute(nothing, cudaFuncAttributePreferredSharedMemoryCarveout, 101));
  cudaFuncAttributes attributes;
  SHOW(cudaFuncGetAttributes(&attributes, notAKernel));

  int *out, blocks = -1;
  SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, nothing, 0, 0));
  SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, nothing, 1025, 0));
  printf("blocks %d\n", blocks);
  SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, bounded, 128, 0));
  printf("some blocks %d\n", blocks > 0);

  cudaMallocManaged(&out, sizeof *out);
  void *arguments[] = {&out};
  SHOW(cudaLaunchKernel(sized<4>, 1, 1, arguments));
  SHOW(cudaDeviceSynchronize());
  printf("out %d\n", *out);
}
