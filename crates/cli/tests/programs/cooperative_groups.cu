// Tiles of every kind, partitions, their collectives, and barriers across a grid.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "expect.h"

namespace cg = cooperative_groups;

template <class Group> __device__ void collectives(const Group &group) {
  const int rank = group.thread_rank(), size = group.size();
  const double sum = cg::reduce(group, rank + 0.5, cg::plus<double>());
  const int upto = cg::inclusive_scan(group, rank), before = cg::exclusive_scan(group, 2);
  const int3 last = group.shfl(make_int3(rank, 1, -rank), size - 1);
  const bool any = group.any(rank == size - 1), all = group.all(rank > 0);
  EXPECT(sum == size * size / 2.0 && upto == rank * (rank + 1) / 2 && before == 2 * rank);
  EXPECT(last.x == size - 1 && last.z == 1 - size && any && !all);
}

// Each thread reads its neighbour's entry.
__device__ int rotate(cg::thread_group group, int *entries) {
  entries[group.thread_rank()] = group.thread_rank();
  group.sync();
  const int next = entries[(group.thread_rank() + 1) % group.size()];
  cg::sync(group);
  return next;
}

__global__ void partitions(const short *numbers) {
  __shared__ int entries[128];
  __shared__ short copied[101];
  const cg::thread_block block = cg::this_thread_block();
  const int t = block.thread_rank();
  const cg::thread_block_tile<32> warp = cg::tiled_partition<32>(block);
  const auto four = cg::tiled_partition<4>(warp);
  EXPECT(warp.meta_group_rank() == t / 32 && warp.meta_group_size() == 4 && four.meta_group_rank() == t % 32 / 4);
  const unsigned odd = four.ballot(t & 1);
  collectives(four);

  const cg::coalesced_group third = cg::labeled_partition(warp, t % 32 % 3);
  const unsigned firsts = third.ballot(third.thread_rank() < 2);
  const int next = third.shfl_down(t, 1), side = cg::binary_partition(warp, t % 32 < 5).size();
  EXPECT(odd == 10 && firsts == 3 && next == (t % 32 < 29 ? t + 3 : t) && side == (t % 32 < 5 ? 5 : 27));
  EXPECT(third.meta_group_rank() == t % 32 % 3 && third.meta_group_size() == 3);
  collectives(third);
  if (t % 4 == 1) collectives(cg::coalesced_threads());

  const int in_block = rotate(block, entries), in_tile = rotate(cg::tiled_partition(block, 16), entries + t / 16 * 16);
  cg::memcpy_async(block, copied, numbers, sizeof copied);
  cg::wait(block);
  EXPECT(in_block == (t + 1) % 128 && in_tile == (t + 1) % 16 && copied[100] == 100);
}

__global__ void large_tiles() { collectives(cg::tiled_partition<64>(cg::this_thread_block())); }

__global__ void whole_grid(int *entries) {
  const cg::grid_group grid = cg::this_grid();
  for (int round = 0; round < 3; round++) {
    const int next = rotate(grid, entries);
    EXPECT(next == (grid.thread_rank() + 1) % (6 * 40));
  }
}

int main() {
  short *numbers = managed<short>(101);
  numbers[100] = 100;
  partitions<<<2, dim3(16, 8)>>>(numbers);
  large_tiles<<<2, 256>>>();
  int supported = 0, *entries[] = {managed<int>(6 * 40), managed<int>(6 * 40)};
  cudaDeviceGetAttribute(&supported, cudaDevAttrCooperativeLaunch, 0);
  EXPECT(supported);
  for (int *&own : entries) {
    cudaStream_t stream;
    cudaStreamCreate(&stream);
    void *arguments[] = {&own};
    cudaLaunchCooperativeKernel((void *)whole_grid, dim3(3, 2), 40, arguments, 0, stream);
  }
  return finish();
}
