// Shuffles, votes, matches, reductions and counting barriers.
#include "expect.h"

const unsigned All = 0xffffffff;

// `big` fills the upper half of a wide type.
template <class T> __device__ void shuffles(int lane, T big) {
  const T mine = big + lane;
  const T fifth = __shfl_sync(All, mine, 5, 8), up = __shfl_up_sync(All, mine, 2, 16);
  const T down = __shfl_down_sync(All, mine, 3), across = __shfl_xor_sync(All, mine, 4);
  EXPECT(fifth == big + lane / 8 * 8 + 5 && up == (lane % 16 < 2 ? mine : mine - 2));
  EXPECT(down == (lane > 28 ? mine : mine + 3) && across == big + (lane ^ 4));
}

__global__ void kernel() {
  const int lane = threadIdx.x % warpSize;
  shuffles<int>(lane, -100);
  shuffles<float>(lane, 0.5f);
  shuffles<double>(lane, 1e12);
  shuffles<unsigned long long>(lane, 0x1234ffffffff);

  const int all = __all_sync(All, lane < 31), any = __any_sync(All, lane == 31), same = __uni_sync(All, 0);
  const unsigned odd = __ballot_sync(All, lane & 1), peers = __match_any_sync(All, double(lane / 4));
  EXPECT(!all && any && same && odd == 0xaaaaaaaa && peers == 15u << lane / 4 * 4);

  int equal;
  const unsigned matched = __match_all_sync(All, 7, &equal), highest = __reduce_max_sync(All, unsigned(lane - 1));
  const int sum = __reduce_add_sync(All, lane), lowest = __reduce_min_sync(All, lane - 1);
  EXPECT(matched == All && equal && highest == All && sum == 496 && lowest == -1);

  const int count = __syncthreads_count(lane < 3), every = __syncthreads_and(lane), some = __syncthreads_or(lane);
  EXPECT(count == 6 && !every && some);
}

__device__ __noinline__ int ofFirstLane(int value) { return __shfl_sync(All, value, 0); }

// The other lanes pass on a variable that they have not set.
__global__ void reserve(int *count) {
  int start, again;
  if (threadIdx.x == 0) start = atomicAdd(count, 1);
  start = __shfl_sync(All, start, 0);
  if (threadIdx.x == 0) again = atomicAdd(count, 1);
  again = ofFirstLane(again);
  EXPECT(start == 0 && again == 1);
}

int main() {
  reserve<<<1, 32>>>(managed<int>());
  kernel<<<2, 64>>>();
  return finish();
}
