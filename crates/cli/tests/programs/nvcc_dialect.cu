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
  const int status = finish();
  EXPECT(*sum == 2 && *stored == 7);
  return status;
}
