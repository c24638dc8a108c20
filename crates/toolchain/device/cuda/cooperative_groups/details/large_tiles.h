// Tiles of several warps, which meet at a numbered barrier and talk through shared memory.
#pragma once

namespace cooperative_groups {
namespace __detail {
template <unsigned _Size> class __large_tile : public __partition {
public:
  __WL_MEMBER __large_tile(unsigned __index, unsigned __count)
      : __partition({__scope::__warps, thread_rank(), _Size}, __index, __count) {}
  __WL_DEVICE unsigned thread_rank() { return __rank_in_block() % _Size; }
  __WL_DEVICE constexpr unsigned num_threads() { return _Size; }
  __WL_DEVICE constexpr unsigned size() { return _Size; }
  __WL_DEVICE void sync() { __sync_warps(_Size); }

  template <class _T> __WL_MEMBER _T shfl(_T __value, unsigned __source) const {
    const _T __of_warp = __small_tile<warpSize>(0, 1).shfl(__value, __source);
    return __gather(__of_warp, [=](const _T *__all) { return __all[__source % _Size / warpSize]; });
  }
  __WL_MEMBER int any(int __test) const {
    return __fold(__any_sync(~0u, __test), _Size / warpSize, [](int __a, int __b) { return __a | __b; });
  }
  __WL_MEMBER int all(int __test) const { return !any(!__test); }

  // Combines the values of the last lanes of the first `__warps` warps, and of one at least.
  template <class _T, class _Op> __WL_DEVICE _T __fold(_T __value, unsigned __warps, _Op &&__op) {
    return __gather(__value, [&](const _T *__all) {
      _T __result = __all[0];
      for (unsigned __warp = 1; __warp < __warps; __warp++) __result = __op(__result, __all[__warp]);
      return __result;
    });
  }

private:
  // Shows `__read` the value of each warp's last lane.
  template <class _T, class _Read> __WL_DEVICE _T __gather(_T __value, _Read __read) {
    __shared__ __align__(alignof(_T)) char __space[1024 / warpSize * sizeof(_T)];
    _T *const __all = (_T *)__space + __rank_in_block() / _Size * (_Size / warpSize);
    if (__lane() == warpSize - 1) __all[thread_rank() / warpSize] = __value;
    sync();
    const _T __result = __read(__all);
    sync();
    return __result;
  }
};
} // namespace __detail
} // namespace cooperative_groups
