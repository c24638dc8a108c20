// A destroyed stream or event is an error. With NVIDIA's runtime its use is undefined.
#include "show.h"

__global__ void nothing() {}

int main() {
  cudaStream_t destroyed, lost;
  cudaEvent_t event;
  cudaStreamCreate(&destroyed);
  cudaEventCreate(&event);
  cudaStreamDestroy(destroyed);
  cudaStreamCreate(&lost);
  nothing<<<1, 1, 0, destroyed>>>();
  SHOW(cudaGetLastError());
  SHOW(cudaStreamDestroy(destroyed));
  SHOW(cudaStreamSynchronize((cudaStream_t)event));
  SHOW(cudaDeviceReset());
  SHOW(cudaStreamQuery(lost));
  SHOW(cudaEventRecord(event));
}
