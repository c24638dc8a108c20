// Multiplies two square matrices, one thread an element:  warploom run multiply.cu -- 1000
#include <vector>

#include "common.h"

__global__ void multiply(const float *a, const float *b, float *product, int size) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index >= size * size) return;
  const int row = index / size, column = index % size;
  float sum = 0;
  for (int k = 0; k < size; k++) sum += a[row * size + k] * b[k * size + column];
  product[index] = sum;
}

int main(int argc, char *argv[]) {
  const int size = readSize(argc, argv, 40000);
  const int elements = size * size;
  const size_t bytes = elements * sizeof(float);
  printf("matrix size: %d x %d\n", size, size);

  std::vector<float> identity(elements), m(elements), product(elements);
  for (int i = 0; i < size; i++) identity[i * size + i] = 1;
  for (int i = 0; i < elements; i++) m[i] = i % 1009 + 1;

  float *deviceIdentity, *deviceM, *deviceProduct;
  CHECK(cudaMalloc(&deviceIdentity, bytes));
  CHECK(cudaMalloc(&deviceM, bytes));
  CHECK(cudaMalloc(&deviceProduct, bytes));
  CHECK(cudaMemcpy(deviceIdentity, identity.data(), bytes, cudaMemcpyHostToDevice));
  CHECK(cudaMemcpy(deviceM, m.data(), bytes, cudaMemcpyHostToDevice));

  Stopwatch stopwatch;
  multiply<<<blocksFor(elements), ThreadsPerBlock>>>(deviceIdentity, deviceM, deviceProduct, size);
  stopwatch.report();

  CHECK(cudaMemcpy(product.data(), deviceProduct, bytes, cudaMemcpyDeviceToHost));
  CHECK(cudaFree(deviceIdentity));
  CHECK(cudaFree(deviceM));
  CHECK(cudaFree(deviceProduct));

  if (product != m) {
    fprintf(stderr, "wrong result: the product differs from M\n");
    return 1;
  }
  printf("verified: identity times M = M\n");
}
