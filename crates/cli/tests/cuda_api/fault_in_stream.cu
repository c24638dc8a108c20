// After a fault, a stream skips its host functions, and its callbacks and events give the error.
#include <atomic>
#include <thread>

#include "show.h"

__global__ void store(int *place) { *place = 1; }

std::atomic<bool> released;
void hold(void *) {
  while (!released) std::this_thread::yield();
}
void skipped(void *) { printf("the host function ran\n"); }
std::atomic<int> heard(-1);
void listen(cudaStream_t, cudaError_t status, void *) { heard = status; }

int main() {
  int *device;
  cudaStream_t stream;
  cudaEvent_t event;
  cudaMalloc(&device, sizeof *device);
  cudaStreamCreate(&stream);
  cudaEventCreate(&event);
  store<<<1, 1>>>(device);

  cudaLaunchHostFunc(stream, hold, nullptr);
  store<<<1, 1, 0, stream>>>(nullptr);
  cudaLaunchHostFunc(stream, skipped, nullptr);
  cudaStreamAddCallback(stream, listen, nullptr, 0);
  cudaEventRecord(event, stream);
  released = true;
  SHOW(cudaEventSynchronize(event));
  while (heard < 0) std::this_thread::yield();
  SHOW(cudaError_t(heard.load()));
  SHOW(cudaStreamQuery(stream));
  SHOW(cudaEventQuery(event));
  SHOW(cudaSetDevice(0));
  SHOW(cudaEventDestroy(event));
  SHOW(cudaStreamDestroy(stream));
  SHOW(cudaDeviceReset());
}
