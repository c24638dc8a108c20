// Uses each kind of thing that an executable registers.
#include <cstdio>

__device__ int twice(int value);
#ifdef WHOLE
#include "part.cu"
#endif

__constant__ int weight;
__device__ int offset = 7;
__managed__ int total;

__global__ void add(cudaTextureObject_t values) {
  __shared__ int tile[32];
  tile[threadIdx.x] = twice(tex1Dfetch<int>(values, threadIdx.x)) * weight;
  __syncthreads();
  atomicAdd(&total, tile[31 - threadIdx.x] + offset);
  if (threadIdx.x == 0) printf("%.1f ", sqrtf(weight));
}

int main() {
  const int nine = 9;
  int *values;
  cudaMallocManaged(&values, 32 * sizeof(int));
  for (int i = 0; i < 32; i++) values[i] = i;
  cudaResourceDesc resource = {cudaResourceTypeLinear};
  resource.res.linear = {values, cudaCreateChannelDesc<int>(), 32 * sizeof(int)};
  cudaTextureDesc sampling = {};
  cudaTextureObject_t texture;
  cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
  cudaMemcpyToSymbol(weight, &nine, sizeof nine);
  add<<<1, 32>>>(texture);
  cudaDeviceSynchronize();
  cudaDeviceProp device;
  cudaGetDeviceProperties(&device, 0);
  printf("%d %d %d\n", total, device.warpSize, device.major);
  return cudaDestroyTextureObject(texture) || cudaFree(values);
}
