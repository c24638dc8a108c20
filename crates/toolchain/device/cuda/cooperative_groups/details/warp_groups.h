// Groups within one warp: any set of its lanes, and tiles of a fixed size.
#pragma once

#include <type_traits>

namespace cooperative_groups {
namespace __detail {
template <class _T> using __value_of = typename std::remove_cv<typename std::remove_reference<_T>::type>::type;

// Moves a value of any type between lanes, a word at a time.
template <class _T, class _Move> __WL_DEVICE _T __by_words(_T __value, _Move __move) {
  unsigned __words[(sizeof(_T) + 3) / 4] = {};
  __builtin_memcpy(__words, (const void *)&__value, sizeof __value);
#pragma unroll
  for (unsigned &__word : __words) __word = __move(__word);
  __builtin_memcpy((void *)&__value, __words, sizeof __value);
  return __value;
}

// A group's place among those that its parent was split into.
class __partition : public thread_group {
public:
  __WL_MEMBER __partition(const thread_group &__group, unsigned __index, unsigned __count)
      : thread_group(__group), __meta_rank(__index), __meta_size(__count) {}
  __WL_MEMBER unsigned meta_group_rank() const { return __meta_rank; }
  __WL_MEMBER unsigned meta_group_size() const { return __meta_size; }

private:
  unsigned __meta_rank, __meta_size;
};

// Votes and matches. `_Group` turns a mask of lanes into one of ranks.
template <class _Group> class __voting : public __partition {
public:
  using __partition::__partition;
  __WL_MEMBER void sync() const { __syncwarp(__members()); }
  __WL_MEMBER int any(int __test) const { return __any_sync(__members(), __test); }
  __WL_MEMBER int all(int __test) const { return __all_sync(__members(), __test); }
  __WL_MEMBER unsigned ballot(int __test) const { return __self().__ranks(__ballot_sync(__members(), __test)); }
  template <class _T> __WL_MEMBER unsigned match_any(_T __value) const {
    return __self().__ranks(__match_any_sync(__members(), __value));
  }
  template <class _T> __WL_MEMBER unsigned match_all(_T __value, int &__all_equal) const {
    return __self().__ranks(__match_all_sync(__members(), __value, &__all_equal));
  }

private:
  __WL_MEMBER const _Group &__self() const { return static_cast<const _Group &>(*this); }
  __WL_MEMBER unsigned __members() const { return __self().__lanes(); }
};
} // namespace __detail

class coalesced_group : public __detail::__voting<coalesced_group> {
public:
  __WL_MEMBER explicit coalesced_group(unsigned __members, unsigned __index = 0, unsigned __count = 1)
      : __voting({__detail::__scope::__lanes, unsigned(__popc(__members & __nvvm_read_ptx_sreg_lanemask_lt())),
                  unsigned(__popc(__members)), __members},
                 __index, __count) {}
  __WL_MEMBER unsigned thread_rank() const { return __rank; }
  __WL_MEMBER unsigned num_threads() const { return __size; }
  __WL_MEMBER unsigned size() const { return __size; }

  template <class _T> __WL_MEMBER _T shfl(_T __value, unsigned __source) const {
    const unsigned __members = __mask, __from = __fns(__mask, 0, __source % size() + 1);
    return __detail::__by_words(__value, [=](unsigned __word) { return __shfl_sync(__members, __word, __from); });
  }
  template <class _T> __WL_MEMBER _T shfl_up(_T __value, unsigned __step) const {
    return shfl(__value, thread_rank() - (__step <= thread_rank() ? __step : 0));
  }
  template <class _T> __WL_MEMBER _T shfl_down(_T __value, unsigned __step) const {
    return shfl(__value, thread_rank() + (__step < size() - thread_rank() ? __step : 0));
  }

  __WL_MEMBER unsigned __lanes() const { return __mask; }
  __WL_MEMBER unsigned __ranks(unsigned __chosen) const {
    unsigned __packed = 0;
    for (unsigned __rest = __mask, __bit = 1; __rest; __rest &= __rest - 1, __bit <<= 1)
      if (__chosen & __rest & -__rest) __packed |= __bit;
    return __packed;
  }
};

namespace __detail {
template <unsigned _Size> class __small_tile : public __voting<__small_tile<_Size>> {
public:
  __WL_MEMBER __small_tile(unsigned __index, unsigned __count)
      : __voting<__small_tile>({__scope::__lanes, thread_rank(), _Size, __lanes()}, __index, __count) {}
  __WL_MEMBER operator coalesced_group() const {
    return coalesced_group(__lanes(), this->meta_group_rank(), this->meta_group_size());
  }
  __WL_DEVICE unsigned thread_rank() { return __lane() % _Size; }
  __WL_DEVICE constexpr unsigned num_threads() { return _Size; }
  __WL_DEVICE constexpr unsigned size() { return _Size; }

#define __WL_SHUFFLE(name)                                                                                     \
  template <class _T> __WL_MEMBER _T name(_T __value, unsigned __by) const {                                   \
    return __by_words(__value, [=](unsigned __word) { return __##name##_sync(__lanes(), __word, __by, _Size); }); \
  }
  __WL_SHUFFLE(shfl) __WL_SHUFFLE(shfl_up) __WL_SHUFFLE(shfl_down) __WL_SHUFFLE(shfl_xor)
#undef __WL_SHUFFLE

  __WL_DEVICE unsigned __lanes() { return ~0u >> (warpSize - _Size) << __first_lane(); }
  __WL_DEVICE unsigned __ranks(unsigned __chosen) { return (__chosen & __lanes()) >> __first_lane(); }

private:
  __WL_DEVICE unsigned __first_lane() { return _Size == warpSize ? 0 : __lane() / _Size * _Size; }
};
} // namespace __detail
} // namespace cooperative_groups
