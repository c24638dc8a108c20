// flags: --default-stream per-thread
// With a default stream for each thread, the null stream no longer waits for other streams; the legacy one does.
#include <atomic>
#include <thread>

#include "show.h"

__global__ void append(int *digits, int digit) { *digits = *digits * 10 + digit; }

std::atomic<bool> released;
void hold(void *) {
  while (!released) std::this_thread::yield();
}

int main() {
  int *digits, seen, priority, least, greatest;
  unsigned flags;
  cudaMalloc(&digits, sizeof *digits);
  cudaMemset(digits, 0, sizeof *digits);
  append<<<1, 1>>>(digits, 1);
  cudaDeviceSynchronize();

  cudaStream_t held, urgent;
  cudaStreamCreate(&held);
  cudaLaunchHostFunc(held, hold, nullptr);
  append<<<1, 1, 0, held>>>(digits, 4);
  append<<<1, 1>>>(digits, 2);
  SHOW(cudaStreamSynchronize(cudaStreamPerThread));
  std::thread([&] {
    append<<<1, 1>>>(digits, 3);
    cudaMemcpy(&seen, digits, sizeof seen, cudaMemcpyDeviceToHost);
  }).join();
  printf("while held: %d\n", seen);
  append<<<1, 1, 0, cudaStreamLegacy>>>(digits, 5);
  SHOW(cudaStreamQuery(cudaStreamLegacy));
  released = true;
  cudaMemcpy(&seen, digits, sizeof seen, cudaMemcpyDeviceToHost);
  printf("released: %d\n", seen);

  cudaDeviceGetStreamPriorityRange(&least, &greatest);
  cudaStreamCreateWithPriority(&urgent, cudaStreamNonBlocking, -1000);
  cudaStreamGetPriority(urgent, &priority);
  cudaStreamGetFlags(urgent, &flags);
  printf("least %d, clamped %d, flags %u\n", least, priority == greatest, flags);
  SHOW(cudaStreamCreateWithFlags(&urgent, 8));
  SHOW(cudaStreamDestroy(nullptr));
  cudaEvent_t event;
  SHOW(cudaEventCreateWithFlags(&event, cudaEventInterprocess));
  SHOW(cudaEventRecord(nullptr));
}
