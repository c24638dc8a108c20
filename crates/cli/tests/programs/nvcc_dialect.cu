// flags: -std=c++11
// What nvcc accepts and plain clang does not.
#include "expect.h"
#include "nvcc_dialect.h"

// Programs for GPUs before sm_60 bring their own.
__device__ double atomicAdd(double *address, double value) { return *address += 2 * value; }

// Never called, so that nobody has to define its callee.
__device__ int elsewhere();
__device__ int unused() { return elsewhere(); }

__device__ int forgetsToReturn(int *p) { *p = 7; }

#ifndef __NVCC__
#error a file that asks only for nvcc means any compiler of CUDA
#endif

struct Counter {
  int count;
  __device__ Counter() : count(-1) {}
  __host__ __device__ int doubled() const;
  __device__ int tripled() const;
};
int Counter::doubled() const { return 2 * count; }
int Counter::tripled() const { return 3 * count; }

int negated(int);
__host__ __device__ int negated(int value) { return -value; }

template <class T> __device__ T own(T);
template <> int own<int>(int offset) { return threadIdx.x + offset; }

inline __host__ __device__ int randomDigit() { return rand() % 10; }
namespace only_for_host {
extern "C" __host__ __device__ bool isDigit() {
  { return randomDigit() < 10; }
}
} // namespace only_for_host

__global__ void construct() {
  static __shared__ Counter counters[2][2], last;
  __device__ __shared__ int plain;
#pragma unroll
  if (threadIdx.x == 0) counters[1][1].count = 2, last.count = 3, plain = 4;
  __syncthreads();
  EXPECT(counters[1][1].doubled() + last.tripled() + negated(plain) + own(1) == 10 + threadIdx.x);
  EXPECT(sizeof counters == 16);
}

__global__ void kernel(double *sum, int *stored) {
  extern __shared__ int scratch[64];
  auto thread = threadIdx;
  dim3 shape = blockDim;
  uint3 block = blockIdx;
  scratch[thread.x] = lane();
  __syncthreads();
  EXPECT(scratch[63 - thread.x] == 31 - thread.x % warpSize && shape.x == 64 && block.x == 0);
  EXPECT(__shfl_xor(lane(), 1) == (lane() ^ 1) && __ballot(lane() < 4) == 15 && __any(lane() == 3));
  EXPECT(min(opaque(1.5f), 2.5f) == 1.5f);
  if (thread.x == 0) {
    atomicAdd(sum, 1.0);
    forgetsToReturn(stored);
  }
}

int main() {
  register int threads = toupper('@');
  dim3 blockDim{threads, 1}, gridDim(time(0) > 0);
  double *sum = managed<double>();
  int *stored = managed<int>();
  kernel << <gridDim, blockDim, threads * sizeof(int) >> > (sum, stored);
  int zeros[threads][2] = {0};
  EXPECT(zeros[threads - 1][1] == 0 && only_for_host::isDigit());
  construct<<<1, 2>>>();
  const int status = finish();
  EXPECT(*sum == 2 && *stored == 7);
  return status;
}
