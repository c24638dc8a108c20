// For programs that check themselves. A failed check prints its line, and passing ones print nothing.
#pragma once

#include <cstdio>

#define EXPECT(...) ((__VA_ARGS__) ? 0 : printf("line %d: expected %s\n", __LINE__, #__VA_ARGS__))

// Hides a value from the optimiser, so that the engine does the work.
template <class T> __device__ T opaque(T value) {
  volatile T hidden = value;
  return hidden;
}

template <class T> T *managed(size_t count = 1) {
  T *values = nullptr;
  EXPECT(cudaMallocManaged(&values, count * sizeof(T)) == cudaSuccess);
  memset((void *)values, 0, count * sizeof(T));
  return values;
}

// Waits for the kernels, and gives the first error as an exit status.
inline int finish() {
  const cudaError_t launched = cudaGetLastError(), ran = cudaDeviceSynchronize();
  return launched ? launched : ran;
}
