// Copies that a group shares. Each thread does its part at once, so waiting for a copy is waiting for the group.
#pragma once

#include "../cooperative_groups.h"
#ifdef __CUDA__

namespace cooperative_groups {
namespace __detail {
template <class _Word, class _Group>
__WL_DEVICE void __copy_words(const _Group &__group, void *__to, const void *__from, size_t __bytes) {
  for (size_t __i = __group.thread_rank(); __i < __bytes / sizeof(_Word); __i += __group.size())
    ((_Word *)__to)[__i] = ((const _Word *)__from)[__i];
}
} // namespace __detail

template <class _Group> __WL_DEVICE void memcpy_async(const _Group &__group, void *__to, const void *__from, size_t __bytes) {
  if (((size_t)__to | (size_t)__from | __bytes) % sizeof(int)) __detail::__copy_words<char>(__group, __to, __from, __bytes);
  else __detail::__copy_words<int>(__group, __to, __from, __bytes);
}

// The lengths are in elements, and the shorter counts.
template <class _Group, class _T>
__WL_DEVICE void memcpy_async(const _Group &__group, _T *__to, size_t __room, const _T *__from, size_t __count) {
  memcpy_async(__group, (void *)__to, (const void *)__from, (__room < __count ? __room : __count) * sizeof(_T));
}

template <class _Group> __WL_DEVICE void wait(const _Group &__group) { __group.sync(); }
template <unsigned _Pending, class _Group> __WL_DEVICE void wait_prior(const _Group &__group) { __group.sync(); }
} // namespace cooperative_groups
#endif
