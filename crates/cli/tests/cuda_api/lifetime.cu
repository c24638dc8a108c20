// Kernels run from static constructors and destructors and from exit handlers, and print in order with the host.
#include <cstdlib>

#include "show.h"

__constant__ int stage;
__global__ void speak() { printf("kernel in stage %d\n", stage); }

void enter(int number) {
  printf("host in stage %d\n", number);
  cudaMemcpyToSymbol(stage, &number, sizeof number);
  speak<<<1, 1>>>();
  cudaDeviceSynchronize();
  SHOW(cudaGetLastError());
}

struct Global {
  Global() { enter(1); }
  ~Global() { enter(4); }
} global;

int main() {
  enter(2);
  atexit([] { enter(3); });
}
