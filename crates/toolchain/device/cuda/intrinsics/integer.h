// The integer intrinsics.
#pragma once

__WL_DEVICE int __popc(unsigned __x) { return __builtin_popcount(__x); }
__WL_DEVICE int __popcll(unsigned long long __x) { return __builtin_popcountll(__x); }
__WL_DEVICE int __clz(int __x) { return __builtin_clzg(unsigned(__x), 32); }
__WL_DEVICE int __clzll(long long __x) { return __builtin_clzg((unsigned long long)__x, 64); }
__WL_DEVICE int __ffs(int __x) { return 32 - __clz(__x & -unsigned(__x)); }
__WL_DEVICE int __ffsll(long long __x) { return 64 - __clzll(__x & -(unsigned long long)__x); }
__WL_DEVICE unsigned __brev(unsigned __x) { return __builtin_bitreverse32(__x); }
__WL_DEVICE unsigned long long __brevll(unsigned long long __x) { return __builtin_bitreverse64(__x); }
__WL_DEVICE unsigned __fns(unsigned __mask, unsigned __base, int __offset) {
  return __nvvm_fns(__mask, __base, __offset);
}

// Unlike PTX's prmt, this ignores the top bit of each selector.
__WL_DEVICE unsigned __byte_perm(unsigned __x, unsigned __y, unsigned __selectors) {
  return __nvvm_prmt(__x, __y, __selectors & 0x7777);
}

#define __WL_FUNNEL(name, instruction)                                                           \
  __WL_DEVICE unsigned __funnelshift_##name(unsigned __low, unsigned __high, unsigned __shift) { \
    unsigned __result;                                                                           \
    asm(instruction " %0, %1, %2, %3;" : "=r"(__result) : "r"(__low), "r"(__high), "r"(__shift)); \
    return __result;                                                                             \
  }
__WL_FUNNEL(l, "shf.l.wrap.b32")
__WL_FUNNEL(r, "shf.r.wrap.b32")
__WL_FUNNEL(lc, "shf.l.clamp.b32")
__WL_FUNNEL(rc, "shf.r.clamp.b32")
#undef __WL_FUNNEL

__WL_DEVICE int __mul24(int __x, int __y) { return __nvvm_mul24_i(__x, __y); }
__WL_DEVICE unsigned __umul24(unsigned __x, unsigned __y) { return __nvvm_mul24_ui(__x, __y); }
__WL_DEVICE int __mulhi(int __x, int __y) { return __nvvm_mulhi_i(__x, __y); }
__WL_DEVICE unsigned __umulhi(unsigned __x, unsigned __y) { return __nvvm_mulhi_ui(__x, __y); }
__WL_DEVICE long long __mul64hi(long long __x, long long __y) { return __nvvm_mulhi_ll(__x, __y); }
__WL_DEVICE unsigned long long __umul64hi(unsigned long long __x, unsigned long long __y) {
  return __nvvm_mulhi_ull(__x, __y);
}

// Averages that cannot overflow, rounded down and up.
__WL_DEVICE int __hadd(int __x, int __y) { return (__x & __y) + ((__x ^ __y) >> 1); }
__WL_DEVICE int __rhadd(int __x, int __y) { return (__x | __y) - ((__x ^ __y) >> 1); }
__WL_DEVICE unsigned __uhadd(unsigned __x, unsigned __y) { return (__x & __y) + ((__x ^ __y) >> 1); }
__WL_DEVICE unsigned __urhadd(unsigned __x, unsigned __y) { return (__x | __y) - ((__x ^ __y) >> 1); }

__WL_DEVICE unsigned __sad(int __x, int __y, unsigned __z) { return __nvvm_sad_i(__x, __y, __z); }
__WL_DEVICE unsigned __usad(unsigned __x, unsigned __y, unsigned __z) { return __nvvm_sad_ui(__x, __y, __z); }

// Dot products of packed elements, added to `__c`. The elements come as a word or as a vector.
#define __WL_DOT(name, instruction, T, A, B)                                            \
  __WL_DEVICE T name(T __a, T __b, T __c) {                                             \
    asm(instruction " %0, %1, %2, %0;" : "+r"(__c) : "r"(__a), "r"(__b));               \
    return __c;                                                                         \
  }                                                                                     \
  __WL_DEVICE T name(A __a, B __b, T __c) {                                             \
    return name(__builtin_bit_cast(T, __a), __builtin_bit_cast(T, __b), __c);           \
  }
#define __WL_DOTS(T, types, Bytes, Shorts)                \
  __WL_DOT(__dp4a, "dp4a" types, T, Bytes, Bytes)         \
  __WL_DOT(__dp2a_lo, "dp2a.lo" types, T, Shorts, Bytes)  \
  __WL_DOT(__dp2a_hi, "dp2a.hi" types, T, Shorts, Bytes)
__WL_DOTS(int, ".s32.s32", char4, short2)
__WL_DOTS(unsigned, ".u32.u32", uchar4, ushort2)
#undef __WL_DOTS
#undef __WL_DOT
