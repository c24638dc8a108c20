// Which copies and fills are refused, and what a copy from pageable memory takes along.
#include <atomic>
#include <thread>

#include "show.h"

std::atomic<bool> released;
void hold(void *) {
  while (!released) std::this_thread::yield();
}

int main() {
  char plain[64] = "first", back[64] = "", *device, *other, *pinned;
  cudaMalloc(&device, 64);
  cudaMalloc(&other, 64);
  cudaMallocHost(&pinned, 64);

  SHOW(cudaMemcpy(device, plain, 8, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(plain, device, 8, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(device, plain, 8, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemcpy(device, plain, 8, cudaMemcpyHostToHost));
  SHOW(cudaMemcpy(device, other, 8, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(device, other, 8, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(device, pinned, 8, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(device, pinned, 8, cudaMemcpyDeviceToDevice));
  SHOW(cudaMemcpy(back, plain, 8, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(back, plain, 8, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(back, plain, 8, cudaMemcpyDefault));
  SHOW(cudaMemcpy(device + 1, plain, 64, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy(plain, device + 1, 64, cudaMemcpyDeviceToHost));
  SHOW(cudaMemcpy(device, nullptr, 8, cudaMemcpyHostToDevice));
  SHOW(cudaMemset(device, 0, 65));
  SHOW(cudaMemset(plain, 0, 8));
  SHOW(cudaMemset(pinned, 0, 8));
  SHOW(cudaMemset(nullptr, 0, 0));
  SHOW(cudaMemset2D(device, 4, 0, 8, 2));
  SHOW(cudaMemcpy2D(device, 32, plain, 8, 8, 3, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpyPeer(device, 0, other, 0, 8));
  SHOW(cudaMemcpyPeer(device, 0, other, 99, 8));
  SHOW(cudaMemcpy3D(nullptr));

  char text[8] = "before";
  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaLaunchHostFunc(stream, hold, nullptr);
  cudaMemcpyAsync(device, text, sizeof text, cudaMemcpyHostToDevice, stream);
  text[0] = 'X';
  released = true;
  cudaMemcpyAsync(back, device, sizeof text, cudaMemcpyDeviceToHost, stream);
  printf("without a wait: %s\n", back);
}
