// Prefix sums over a tile or a coalesced group.
#pragma once

#include "../cooperative_groups.h"
#ifdef __CUDA__
#include "details/operations.h"

namespace cooperative_groups {
namespace __detail {
template <class _T> struct __prefixes { _T __inclusive, __exclusive; };

// Rank 0's exclusive prefix has no meaning.
template <class _Group, class _T, class _Op> __WL_DEVICE __prefixes<_T> __scan_lanes(const _Group &__group, _T __value, _Op &__op) {
  for (unsigned __step = 1; __step < __group.size(); __step *= 2) {
    const _T __earlier = __group.shfl_up(__value, __step);
    if (__group.thread_rank() >= __step) __value = __op(__earlier, __value);
  }
  return {__value, __group.shfl_up(__value, 1)};
}

template <class _T, class _Op> __WL_DEVICE __prefixes<_T> __scan(const coalesced_group &__group, _T __value, _Op &__op) {
  return __scan_lanes(__group, __value, __op);
}

template <unsigned _Size, class _T, class _Op>
__WL_DEVICE __prefixes<_T> __scan(const __small_tile<_Size> &__tile, _T __value, _Op &__op) {
  return __scan_lanes(__tile, __value, __op);
}

template <unsigned _Size, class _T, class _Op>
__WL_DEVICE __prefixes<_T> __scan(const __large_tile<_Size> &__tile, _T __value, _Op &__op) {
  const __prefixes<_T> __own = __scan_lanes(__small_tile<warpSize>(0, 1), __value, __op);
  const _T __earlier = __tile.__fold(__own.__inclusive, __tile.thread_rank() / warpSize, __op);
  if (__tile.thread_rank() < warpSize) return __own;
  return {_T(__op(__earlier, __own.__inclusive)), __lane() ? _T(__op(__earlier, __own.__exclusive)) : __earlier};
}
} // namespace __detail

template <class _Group, class _T, class _Op = plus<_T>>
__WL_DEVICE _T inclusive_scan(const _Group &__group, _T __value, _Op __op = {}) {
  return __detail::__scan(__group, __value, __op).__inclusive;
}

template <class _Group, class _T, class _Op = plus<_T>>
__WL_DEVICE _T exclusive_scan(const _Group &__group, _T __value, _Op __op = {}) {
  const _T __earlier = __detail::__scan(__group, __value, __op).__exclusive;
  return __group.thread_rank() ? __earlier : _T{};
}
} // namespace cooperative_groups
#endif
