// Shuffles, votes, matches and reductions among the threads of a warp.
// The legacy forms without `_sync` act on the threads that are active at the call.
#pragma once

__WL_DEVICE unsigned __activemask() { return __nvvm_activemask(); }
__WL_DEVICE void __syncwarp(unsigned __mask = 0xffffffff) { __nvvm_bar_warp_sync(__mask); }

#define __WL_VOTE(R, name)                                                                                     \
  __WL_DEVICE R __##name##_sync(unsigned __mask, int __test) { return __nvvm_vote_##name##_sync(__mask, __test); } \
  __WL_DEVICE R __##name(int __test) { return __##name##_sync(__activemask(), __test); }
__WL_VOTE(int, all)
__WL_VOTE(int, any)
__WL_VOTE(int, uni)
__WL_VOTE(unsigned, ballot)
#undef __WL_VOTE

// Call `each` with every type of 32 bits, or of 64 bits, that a warp can exchange.
#define __WL_NARROW(each, ...) each(int, __VA_ARGS__) each(unsigned, __VA_ARGS__) each(float, __VA_ARGS__)
#define __WL_WIDE(each, ...)                                  \
  each(long, __VA_ARGS__) each(unsigned long, __VA_ARGS__)    \
  each(long long, __VA_ARGS__) each(unsigned long long, __VA_ARGS__) each(double, __VA_ARGS__)

// PTX takes the segment's mask in bits 8 to 12 of one operand, and the last lane to read in bits 0 to 4.
#define __WL_SHUFFLE_NARROW(T, name, Lane, mode, last)                                              \
  __WL_DEVICE T name##_sync(unsigned __mask, T __value, Lane __lane, int __width = warpSize) {      \
    int __bits = __builtin_bit_cast(int, __value), __bounds = (warpSize - __width) << 8 | last;     \
    return __builtin_bit_cast(T, __nvvm_shfl_sync_##mode##_i32(__mask, __bits, __lane, __bounds));  \
  }
#define __WL_SHUFFLE_WIDE(T, name, Lane)                                                       \
  __WL_DEVICE T name##_sync(unsigned __mask, T __value, Lane __lane, int __width = warpSize) { \
    unsigned long long __bits = __builtin_bit_cast(unsigned long long, __value);               \
    unsigned long long __low = name##_sync(__mask, unsigned(__bits), __lane, __width);         \
    unsigned long long __high = name##_sync(__mask, unsigned(__bits >> 32), __lane, __width);  \
    return __builtin_bit_cast(T, __high << 32 | __low);                                        \
  }
#define __WL_SHUFFLE_LEGACY(T, name, Lane)                             \
  template <class = void>                                              \
  __WL_DEVICE T name(T __value, Lane __lane, int __width = warpSize) { \
    return name##_sync(__activemask(), __value, __lane, __width);      \
  }
#define __WL_SHUFFLE(name, Lane, mode, last)               \
  __WL_NARROW(__WL_SHUFFLE_NARROW, name, Lane, mode, last) \
  __WL_WIDE(__WL_SHUFFLE_WIDE, name, Lane)                 \
  __WL_NARROW(__WL_SHUFFLE_LEGACY, name, Lane)             \
  __WL_WIDE(__WL_SHUFFLE_LEGACY, name, Lane)
__WL_SHUFFLE(__shfl, int, idx, 31)
__WL_SHUFFLE(__shfl_up, unsigned, up, 0)
__WL_SHUFFLE(__shfl_down, unsigned, down, 31)
__WL_SHUFFLE(__shfl_xor, int, bfly, 31)
#undef __WL_SHUFFLE
#undef __WL_SHUFFLE_LEGACY
#undef __WL_SHUFFLE_WIDE
#undef __WL_SHUFFLE_NARROW

#define __WL_MATCH(T, Bits, suffix)                                                                  \
  __WL_DEVICE unsigned __match_any_sync(unsigned __mask, T __value) {                                \
    return __nvvm_match_any_sync_##suffix(__mask, __builtin_bit_cast(Bits, __value));                \
  }                                                                                                  \
  __WL_DEVICE unsigned __match_all_sync(unsigned __mask, T __value, int *__all_equal) {              \
    return __nvvm_match_all_sync_##suffix##p(__mask, __builtin_bit_cast(Bits, __value), __all_equal); \
  }
__WL_NARROW(__WL_MATCH, unsigned, i32)
__WL_WIDE(__WL_MATCH, long long, i64)
#undef __WL_MATCH
#undef __WL_WIDE
#undef __WL_NARROW

#define __WL_REDUCE(T, name, builtin) \
  __WL_DEVICE T __reduce_##name##_sync(unsigned __mask, T __value) { return __nvvm_redux_sync_##builtin(__value, __mask); }
__WL_REDUCE(int, add, add) __WL_REDUCE(int, min, min) __WL_REDUCE(int, max, max)
__WL_REDUCE(unsigned, add, add) __WL_REDUCE(unsigned, min, umin) __WL_REDUCE(unsigned, max, umax)
__WL_REDUCE(unsigned, and, and) __WL_REDUCE(unsigned, or, or) __WL_REDUCE(unsigned, xor, xor)
#undef __WL_REDUCE
