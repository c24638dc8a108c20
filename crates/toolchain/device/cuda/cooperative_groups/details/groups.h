// The group of any kind, the block and the grid.
#pragma once

namespace cooperative_groups {
namespace __detail {
enum class __scope { __lanes, __warps, __block, __grid };

__WL_DEVICE unsigned __lane() { return __nvvm_read_ptx_sreg_laneid(); }
__WL_DEVICE unsigned __block_size() { return blockDim.x * blockDim.y * blockDim.z; }
__WL_DEVICE unsigned __rank_in_block() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
__WL_DEVICE unsigned long long __blocks() { return (unsigned long long)gridDim.x * gridDim.y * gridDim.z; }
__WL_DEVICE unsigned long long __block_rank() {
  return ((unsigned long long)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
}

// A tile's barrier is numbered by its middle warp, which no tile of another size shares. A block has only 16 barriers,
// so above 512 threads a tile of 64 shares the number of a larger tile or of the block.
__WL_DEVICE void __sync_warps(unsigned __size) {
  const unsigned __middle = (__rank_in_block() / __size * __size + __size / 2) / warpSize;
  const unsigned __number = __block_size() <= 512 ? __middle : (__middle + 1) / 2 % 16;
  if (__size == __block_size()) __syncthreads();
  else asm volatile("barrier.sync %0, %1;" ::"r"(__number), "r"(__size) : "memory");
}

// The blocks that have arrived, and above them the number of the round. One word serves all kernels, since the
// runtime lets one cooperative launch run at a time.
template <class = void> __device__ unsigned __grid_barrier;
constexpr unsigned __round = 1 << 24;

// Gives a token for __wait_for_grid.
__WL_DEVICE unsigned __arrive_in_grid() {
  __syncthreads();
  if (__rank_in_block() != 0) return 0;
  __threadfence();
  const unsigned __before = atomicAdd(&__grid_barrier<>, 1);
  if (__before % __round + 1 == __blocks()) atomicAdd(&__grid_barrier<>, __round - unsigned(__blocks()));
  return __before / __round;
}

__WL_DEVICE void __wait_for_grid(unsigned __token) {
  if (__rank_in_block() == 0) {
    while (atomicOr(&__grid_barrier<>, 0) / __round == __token) {}
    __threadfence();
  }
  __syncthreads();
}
} // namespace __detail

class thread_group {
public:
  __WL_MEMBER unsigned long long thread_rank() const { return __rank; }
  __WL_MEMBER unsigned long long num_threads() const { return __size; }
  __WL_MEMBER unsigned long long size() const { return __size; }
  __WL_MEMBER void sync() const {
    switch (__kind) {
    case __detail::__scope::__lanes: return __syncwarp(__mask);
    case __detail::__scope::__warps: return __detail::__sync_warps(__size);
    case __detail::__scope::__block: return __syncthreads();
    case __detail::__scope::__grid: return __detail::__wait_for_grid(__detail::__arrive_in_grid());
    }
  }

  __WL_MEMBER thread_group(__detail::__scope __of, unsigned long long __place, unsigned long long __threads,
                           unsigned __members = ~0u)
      : __kind(__of), __mask(__members), __rank(__place), __size(__threads) {}

  __detail::__scope __kind;
  // The group's lanes in this thread's warp.
  unsigned __mask;
  unsigned long long __rank, __size;
};

class thread_block : public thread_group {
public:
  struct arrival_token {};

  __WL_MEMBER thread_block() : thread_group(__detail::__scope::__block, thread_rank(), size()) {}
  __WL_DEVICE void sync() { __syncthreads(); }
  __WL_DEVICE arrival_token barrier_arrive() { return {}; }
  __WL_DEVICE void barrier_wait(arrival_token &&) { sync(); }
  __WL_DEVICE unsigned thread_rank() { return __detail::__rank_in_block(); }
  __WL_DEVICE unsigned num_threads() { return __detail::__block_size(); }
  __WL_DEVICE unsigned size() { return num_threads(); }
  __WL_DEVICE dim3 group_index() { return blockIdx; }
  __WL_DEVICE dim3 thread_index() { return threadIdx; }
  __WL_DEVICE dim3 dim_threads() { return blockDim; }
  __WL_DEVICE dim3 group_dim() { return blockDim; }
};

class grid_group : public thread_group {
public:
  typedef unsigned arrival_token;

  __WL_MEMBER grid_group() : thread_group(__detail::__scope::__grid, thread_rank(), size()) {}
  __WL_DEVICE bool is_valid() { return true; }
  __WL_DEVICE void sync() { barrier_wait(barrier_arrive()); }
  __WL_DEVICE arrival_token barrier_arrive() { return __detail::__arrive_in_grid(); }
  __WL_DEVICE void barrier_wait(arrival_token &&__token) { __detail::__wait_for_grid(__token); }
  __WL_DEVICE unsigned long long block_rank() { return __detail::__block_rank(); }
  __WL_DEVICE unsigned long long num_blocks() { return __detail::__blocks(); }
  __WL_DEVICE unsigned long long thread_rank() { return block_rank() * thread_block::size() + thread_block::thread_rank(); }
  __WL_DEVICE unsigned long long num_threads() { return num_blocks() * thread_block::size(); }
  __WL_DEVICE unsigned long long size() { return num_threads(); }
  __WL_DEVICE dim3 block_index() { return blockIdx; }
  __WL_DEVICE dim3 dim_blocks() { return gridDim; }
  __WL_DEVICE dim3 group_dim() { return gridDim; }
  __WL_DEVICE dim3 dim_threads() { return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z}; }
  __WL_DEVICE dim3 thread_index() {
    return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y, blockIdx.z * blockDim.z + threadIdx.z};
  }
};

// Older GPUs need this for tiles of several warps.
template <unsigned _MostThreads = 1024> struct block_tile_memory {};

__WL_DEVICE thread_block this_thread_block() { return {}; }
template <unsigned _MostThreads> __WL_DEVICE thread_block this_thread_block(block_tile_memory<_MostThreads> &) { return {}; }
__WL_DEVICE grid_group this_grid() { return {}; }

template <class _Group> __WL_DEVICE void sync(const _Group &__group) { __group.sync(); }
template <class _Group> __WL_DEVICE void synchronize(const _Group &__group) { __group.sync(); }
template <class _Group> __WL_DEVICE auto thread_rank(const _Group &__group) -> decltype(__group.thread_rank()) {
  return __group.thread_rank();
}
template <class _Group> __WL_DEVICE auto group_size(const _Group &__group) -> decltype(__group.size()) {
  return __group.size();
}
} // namespace cooperative_groups
