// Reductions over a tile or a coalesced group. Every thread gets the result.
#pragma once

#include "scan.h"
#ifdef __CUDA__

namespace cooperative_groups {
namespace __detail {
template <class _T, class _Op> __WL_DEVICE _T __reduce(const coalesced_group &__group, _T __value, _Op &__op) {
  return __group.shfl(__scan(__group, __value, __op).__inclusive, __group.size() - 1);
}

template <unsigned _Size, class _T, class _Op> __WL_DEVICE _T __reduce(const __small_tile<_Size> &__tile, _T __value, _Op &__op) {
#pragma unroll
  for (unsigned __step = _Size / 2; __step; __step /= 2) __value = __op(__value, __tile.shfl_xor(__value, __step));
  return __value;
}

template <unsigned _Size, class _T, class _Op> __WL_DEVICE _T __reduce(const __large_tile<_Size> &__tile, _T __value, _Op &__op) {
  return __tile.__fold(__reduce(__small_tile<warpSize>(0, 1), __value, __op), _Size / warpSize, __op);
}
} // namespace __detail

template <class _Group, class _T, class _Op> __WL_DEVICE _T reduce(const _Group &__group, _T __value, _Op __op) {
  return __detail::__reduce(__group, __value, __op);
}

template <class _Group, class _Stored, class _T, class _Op>
__WL_DEVICE void reduce_store_async(const _Group &__group, _Stored *__target, _T __value, _Op __op) {
  const _T __result = reduce(__group, __value, __op);
  if (__group.thread_rank() == 0) *__target = __result;
}
} // namespace cooperative_groups
#endif
