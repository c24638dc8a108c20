// The ways to split a group.
#pragma once

namespace cooperative_groups {
template <unsigned _Size, class _Parent = void> class thread_block_tile;

template <unsigned _Size>
class thread_block_tile<_Size, void>
    : public std::conditional<(_Size > warpSize), __detail::__large_tile<_Size>, __detail::__small_tile<_Size>>::type {
  static_assert(_Size >= 1 && _Size <= 1024 && (_Size & (_Size - 1)) == 0, "a tile's size is a power of two up to 1024");
  typedef typename std::conditional<(_Size > warpSize), __detail::__large_tile<_Size>, __detail::__small_tile<_Size>>::type __tile;

public:
  using __tile::__tile;
};

template <unsigned _Size, class _Parent> class thread_block_tile : public thread_block_tile<_Size> {
public:
  using thread_block_tile<_Size>::thread_block_tile;
};

template <unsigned _Size, class _Parent>
__WL_DEVICE thread_block_tile<_Size, _Parent> tiled_partition(const _Parent &__parent) {
  return {unsigned(__parent.thread_rank() / _Size), unsigned((__parent.size() + _Size - 1) / _Size)};
}

// `__size` is a power of two up to 32.
__WL_DEVICE coalesced_group tiled_partition(const coalesced_group &__parent, unsigned __size) {
  const unsigned __index = __parent.thread_rank() / __size;
  return coalesced_group(__match_any_sync(__parent.__mask, __index), __index, (__parent.size() + __size - 1) / __size);
}

template <unsigned _Size, class _Parent>
__WL_DEVICE coalesced_group tiled_partition(const thread_block_tile<_Size, _Parent> &__parent, unsigned __size) {
  return tiled_partition(coalesced_group(__parent.__mask), __size);
}

__WL_DEVICE thread_group tiled_partition(const thread_group &__parent, unsigned __size) {
  if (__parent.__kind == __detail::__scope::__lanes) return tiled_partition(coalesced_group(__parent.__mask), __size);
  if (__size > warpSize) return {__detail::__scope::__warps, __detail::__rank_in_block() % __size, __size};
  const unsigned __rank = __detail::__lane() % __size;
  return {__detail::__scope::__lanes, __rank, __size, ~0u >> (warpSize - __size) << (__detail::__lane() - __rank)};
}

template <class _Group, class _Label> __WL_DEVICE coalesced_group labeled_partition(const _Group &__parent, _Label __label) {
  const unsigned __alike = __match_any_sync(__parent.__lanes(), (unsigned long long)__label), __first = __alike & -__alike;
  const unsigned __firsts = __ballot_sync(__parent.__lanes(), __first == 1u << __detail::__lane());
  return coalesced_group(__alike, __popc(__firsts & (__first - 1)), __popc(__firsts));
}

template <class _Group> __WL_DEVICE coalesced_group binary_partition(const _Group &__parent, bool __side) {
  const unsigned __all = __parent.__lanes(), __chosen = __ballot_sync(__all, __side);
  const bool __is_split = __chosen != 0 && __chosen != __all;
  return coalesced_group(__side ? __chosen : __all & ~__chosen, __is_split && __side, 1 + __is_split);
}

__WL_DEVICE coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }
__WL_DEVICE thread_block_tile<1> this_thread() { return {0, 1}; }

template <class _Group, class _Function, class... _Arguments>
__WL_DEVICE void invoke_one(const _Group &__group, _Function &&__function, _Arguments &&...__arguments) {
  if (__group.thread_rank() == 0) __function(static_cast<_Arguments &&>(__arguments)...);
}

template <class _Group, class _Function, class... _Arguments>
__WL_DEVICE auto invoke_one_broadcast(const _Group &__group, _Function &&__function, _Arguments &&...__arguments)
    -> __detail::__value_of<decltype(__function(static_cast<_Arguments &&>(__arguments)...))> {
  __detail::__value_of<decltype(__function(static_cast<_Arguments &&>(__arguments)...))> __result{};
  if (__group.thread_rank() == 0) __result = __function(static_cast<_Arguments &&>(__arguments)...);
  return __group.shfl(__result, 0);
}

// Where CUDA 11 kept tiles of several warps.
namespace experimental {
using cooperative_groups::this_thread_block;
using cooperative_groups::tiled_partition;
template <unsigned _Bytes = 8, unsigned _MostThreads = 1024>
using block_tile_memory = cooperative_groups::block_tile_memory<_MostThreads>;
} // namespace experimental
} // namespace cooperative_groups
