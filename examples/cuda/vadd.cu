// Adds two vectors, one thread an element:  warploom run vadd.cu -- 10000000
#include <vector>

#include "common.h"

__global__ void vadd(const int *a, const int *b, int *c, int size) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < size) c[i] = a[i] + b[i];
}

int main(int argc, char *argv[]) {
  const int size = readSize(argc, argv, 1000000000);
  const size_t bytes = size * sizeof(int);
  printf("vector size: %d\n", size);

  std::vector<int> a(size), b(size), c(size);
  for (int i = 0; i < size; i++) {
    a[i] = i;
    b[i] = i + 1;
  }

  int *deviceA, *deviceB, *deviceC;
  CHECK(cudaMalloc(&deviceA, bytes));
  CHECK(cudaMalloc(&deviceB, bytes));
  CHECK(cudaMalloc(&deviceC, bytes));
  CHECK(cudaMemcpy(deviceA, a.data(), bytes, cudaMemcpyHostToDevice));
  CHECK(cudaMemcpy(deviceB, b.data(), bytes, cudaMemcpyHostToDevice));

  Stopwatch stopwatch;
  vadd<<<blocksFor(size), ThreadsPerBlock>>>(deviceA, deviceB, deviceC, size);
  stopwatch.report();

  CHECK(cudaMemcpy(c.data(), deviceC, bytes, cudaMemcpyDeviceToHost));
  CHECK(cudaFree(deviceA));
  CHECK(cudaFree(deviceB));
  CHECK(cudaFree(deviceC));

  for (int i = 0; i < size; i++) {
    if (c[i] != 2 * i + 1) {
      fprintf(stderr, "wrong result: c[%d] is %d\n", i, c[i]);
      return 1;
    }
  }
  printf("verified: c[i] = 2i + 1\n");
}
