// A host function that waits for its own stream gets an error, not a deadlock.
#include "show.h"

void misbehave(void *memory) {
  SHOW(cudaDeviceSynchronize());
  SHOW(cudaStreamSynchronize(0));
  SHOW(cudaFree(memory));
}

int main() {
  void *memory;
  cudaMalloc(&memory, 4);
  cudaLaunchHostFunc(0, misbehave, memory);
  SHOW(cudaDeviceSynchronize());
  SHOW(cudaGetLastError());
  SHOW(cudaFree(memory));
}
