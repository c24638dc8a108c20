// The operations that reductions and scans are usually given. `less` and `greater` choose a value.
#pragma once

namespace cooperative_groups {
#define __WL_OPERATION(name, result) \
  template <class _T> struct name { __WL_MEMBER _T operator()(_T __a, _T __b) const { return result; } };
__WL_OPERATION(plus, __a + __b)
__WL_OPERATION(less, __b < __a ? __b : __a)
__WL_OPERATION(greater, __a < __b ? __b : __a)
__WL_OPERATION(bit_and, __a & __b)
__WL_OPERATION(bit_or, __a | __b)
__WL_OPERATION(bit_xor, __a ^ __b)
#undef __WL_OPERATION
} // namespace cooperative_groups
