// Host threads make, use and destroy streams, events and memory at the same time.
#include <atomic>
#include <thread>
#include <vector>

#include "show.h"

__global__ void add(int *value, int amount) { *value += amount; }

std::atomic<int> failures;

void work(int id) {
  for (int round = 0; round < 100; round++) {
    int *device, value = round;
    float milliseconds = -1;
    cudaStream_t first, second;
    cudaEvent_t start, handover;
    cudaStreamCreate(&first);
    cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking);
    cudaEventCreate(&start);
    cudaEventCreate(&handover);
    cudaMallocAsync(&device, sizeof value, first);
    cudaEventRecord(start, first);
    cudaMemcpyAsync(device, &value, sizeof value, cudaMemcpyHostToDevice, first);
    add<<<1, 1, 0, round % 2 ? first : nullptr>>>(device, 1000);
    cudaEventRecord(handover, first);
    cudaStreamDestroy(first);
    cudaStreamWaitEvent(second, handover);
    add<<<1, 1, 0, second>>>(device, id);
    cudaMemcpyAsync(&value, device, sizeof value, cudaMemcpyDeviceToHost, second);
    cudaFreeAsync(device, second);
    cudaStreamSynchronize(second);
    cudaEventElapsedTime(&milliseconds, start, handover);
    cudaEventDestroy(start);
    cudaEventDestroy(handover);
    cudaStreamDestroy(second);
    failures += value != round + 1000 + id || milliseconds < 0 || cudaGetLastError() != cudaSuccess;
  }
}

int main() {
  std::vector<std::thread> threads;
  for (int id = 0; id < 6; id++) threads.emplace_back(work, id);
  for (std::thread &thread : threads) thread.join();
  printf("%d failures\n", failures.load());
}
