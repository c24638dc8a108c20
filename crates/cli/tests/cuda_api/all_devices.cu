// Hands a number from each device to the next, in streams that only events order.
#include <cstdio>

__global__ void append(int *number, int digit) { *number = *number * 10 + digit; }

int main() {
  int count, *last = nullptr, result = 0;
  cudaEvent_t done = nullptr;
  cudaGetDeviceCount(&count);
  for (int device = 0; device < count; device++) {
    int *number;
    cudaStream_t stream;
    cudaSetDevice(device);
    cudaMalloc(&number, sizeof(int));
    cudaStreamCreate(&stream);
    if (last) {
      cudaStreamWaitEvent(stream, done);
      cudaMemcpyPeerAsync(number, device, last, device - 1, sizeof(int), stream);
    } else {
      cudaMemsetAsync(number, 0, sizeof(int), stream);
    }
    append<<<1, 1, 0, stream>>>(number, count - device);
    cudaEventCreate(&done);
    cudaEventRecord(done, stream);
    last = number;
  }
  cudaMemcpy(&result, last, sizeof(int), cudaMemcpyDeviceToHost);
  printf("%d devices: %d\n", count, result);
  return cudaGetLastError();
}
