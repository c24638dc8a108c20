// libcu++'s barrier and pipeline in shared memory, and the pipeline's primitives.
#include <cooperative_groups.h>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda_pipeline.h>

#include "expect.h"

__global__ void kernel(const int *numbers) {
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  __shared__ int entries[64], copied[64];
  const auto block = cooperative_groups::this_thread_block();
  const int t = threadIdx.x;
  if (t == 0) init(&barrier, 64);
  auto pipeline = cuda::make_pipeline(block, &state);

  for (int round = 0; round < 3; round++) {
    pipeline.producer_acquire();
    cuda::memcpy_async(block, copied, numbers + round, sizeof copied, pipeline);
    pipeline.producer_commit();
    pipeline.consumer_wait();
    entries[t] = copied[63 - t];
    pipeline.consumer_release();
    barrier.wait(barrier.arrive());
    EXPECT(entries[63 - t] == t + round);
    barrier.arrive_and_wait();
  }

  if (t >= 40) return barrier.arrive_and_drop();
  __pipeline_memcpy_async(entries + t, numbers + 39 - t, sizeof(int));
  __pipeline_commit();
  __pipeline_wait_prior(0);
  barrier.arrive_and_wait();
  EXPECT(entries[39 - t] == t);
  barrier.arrive_and_wait();
}

int main() {
  int *numbers = managed<int>(66);
  for (int i = 0; i < 66; i++) numbers[i] = i;
  kernel<<<2, 64>>>(numbers);
  return finish();
}
