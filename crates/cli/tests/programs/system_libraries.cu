// Thrust, CUB and libcu++, from the system's packages, and NVTX.
#include <cub/block/block_scan.cuh>
#include <cuda/atomic>
#include <nvtx3/nvToolsExt.h>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>

#include "expect.h"

__global__ void prefixes(int *out, cuda::atomic<int, cuda::thread_scope_device> *count) {
  using Scan = cub::BlockScan<int, 64>;
  __shared__ Scan::TempStorage storage;
  Scan(storage).InclusiveSum(1, out[threadIdx.x]);
  count->fetch_add(2);
}

int main() {
  nvtxRangePushA("sums");
  thrust::device_vector<int> sums(64);
  auto *count = managed<cuda::atomic<int, cuda::thread_scope_device>>();
  prefixes<<<1, 64>>>(thrust::raw_pointer_cast(sums.data()), count);
  EXPECT(thrust::reduce(sums.begin(), sums.end()) == 64 * 65 / 2 && count->load() == 128);
  nvtxRangePop();
  return finish();
}
