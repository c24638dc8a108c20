// flags: -rdc=true
#include "expect.h"

struct Mixed {
  char small;
  double large;
  short few[3];
};

__device__ int trail[16], steps;

static __global__ void note(int value) { trail[steps++] = value; }

template <class T> __global__ void unpack(char first, T mixed, bool last) {
  EXPECT(first == 1 && mixed.small == 2 && mixed.large == 3.5 && mixed.few[2] == 6 && last);
  EXPECT(gridDim.y == 3 && blockDim.z == 2);
}

__global__ void middle() {
  note<<<1, 1, 0, cudaStreamTailLaunch>>>(3);
  note<<<1, 1>>>(2);
}

__global__ void ordered() {
  cudaStream_t first, second;
  cudaEvent_t event;
  EXPECT(!cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking));
  EXPECT(!cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking));
  EXPECT(!cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  note<<<1, 1, 0, cudaStreamTailLaunch>>>(5);
  note<<<1, 1, 0, first>>>(1);
  middle<<<1, 1, 0, first>>>();
  EXPECT(!cudaEventRecord(event, first) && !cudaStreamWaitEvent(second, event));
  void (*volatile chosen)(int) = note;
  chosen<<<1, 1, 0, second>>>(4);
  unpack<<<dim3(1, 3), dim3(1, 1, 2), 0, cudaStreamFireAndForget>>>(1, Mixed{2, 3.5, {4, 5, 6}}, true);
  EXPECT(!cudaStreamDestroy(first) && !cudaStreamDestroy(second) && !cudaEventDestroy(event));
}

__global__ void fail() {
  if (threadIdx.x == 1) note<<<0, 1>>>(0);
  __syncthreads();
  EXPECT(cudaPeekAtLastError() == (threadIdx.x == 1 ? cudaErrorInvalidConfiguration : cudaSuccess));
  if (threadIdx.x == 1) EXPECT(cudaGetErrorString(cudaPeekAtLastError())[0] == 'i');
  if (blockDim.x == 2) cudaGetLastError(), EXPECT(cudaGetLastError() == cudaSuccess);
}

__global__ void release(int *block) { EXPECT(cudaGetLastError() == cudaSuccess && cudaFree(block) == cudaSuccess); }

__global__ void move(int *out) {
  int *block;
  EXPECT(!cudaMalloc(&block, 4000) && !cudaMemsetAsync(block, 1, 4000));
  EXPECT(!cudaMemcpyAsync(out, block, 4000, cudaMemcpyDeviceToDevice));
  release<<<1, 1>>>(block);
}

__global__ void countDown(int *count, int left) {
  ++*count;
  if (left) countDown<<<1, 1, 0, cudaStreamTailLaunch>>>(count, left - 1);
}

int main() {
  note<<<1, 1>>>(0);
  ordered<<<1, 1>>>();
  note<<<1, 1>>>(6);
  int order[16];
  cudaMemcpyFromSymbol(order, trail, sizeof order);
  for (int i = 0; i < 7; i++) EXPECT(order[i] == i);

  int *values = managed<int>(1001);
  fail<<<1, 2>>>();
  fail<<<1, 3>>>();
  move<<<1, 1>>>(values);

  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  countDown<<<1, 1, 0, stream>>>(values + 1000, 49);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&executable, graph);
  for (int i = 0; i < 2; i++) cudaGraphLaunch(executable, stream);
  cudaDeviceSynchronize();
  EXPECT(values[0] == 0x01010101 && values[999] == 0x01010101 && values[1000] == 100);
  cudaFree(values);
  return finish();
}
