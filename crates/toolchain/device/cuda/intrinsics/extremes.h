// The DPX functions, which dynamic programming uses: extremes of three numbers, of sums, and with their origin.
#pragma once

// `Word` holds one number, or two of 16 bits. `pick`, `add` and `larger` act on each.
#define __WL_EXTREME(name, suffix, Word, pick, add)                                                        \
  __WL_DEVICE Word __vi##name##3_##suffix(Word __a, Word __b, Word __c) { return pick(pick(__a, __b), __c); } \
  __WL_DEVICE Word __viadd##name##_##suffix(Word __a, Word __b, Word __c) { return pick(Word(add(__a, __b)), __c); }
#define __WL_RECTIFIED(name, suffix, Word, pick, larger)                                                   \
  __WL_DEVICE Word __vi##name##_##suffix##_relu(Word __a, Word __b) { return larger(pick(__a, __b), 0); }  \
  __WL_DEVICE Word __vi##name##3_##suffix##_relu(Word __a, Word __b, Word __c) {                           \
    return larger(__vi##name##3_##suffix(__a, __b, __c), 0);                                               \
  }                                                                                                        \
  __WL_DEVICE Word __viadd##name##_##suffix##_relu(Word __a, Word __b, Word __c) {                         \
    return larger(__viadd##name##_##suffix(__a, __b, __c), 0);                                             \
  }
#define __WL_WRAPPING_SUM(a, b) (unsigned(a) + unsigned(b))
// The flags tell where the first number was taken.
#define __WL_OF_SIGN(name, sign, Word)                                                                     \
  __WL_EXTREME(name, sign##32, Word, name, __WL_WRAPPING_SUM)                                              \
  __WL_EXTREME(name, sign##16x2, unsigned, __v##name##sign##2, __vadd2)                                    \
  __WL_DEVICE Word __vib##name##_##sign##32(Word __a, Word __b, bool *__is_first) {                        \
    return *__is_first = name(__a, __b) == __a, name(__a, __b);                                            \
  }                                                                                                        \
  __WL_DEVICE unsigned __vib##name##_##sign##16x2(unsigned __a, unsigned __b, bool *__high, bool *__low) { \
    const unsigned __picked = __v##name##sign##2(__a, __b), __differs = __picked ^ __a;                    \
    return *__high = !(__differs >> 16), *__low = !(__differs << 16), __picked;                            \
  }
#define __WL_ALL(name)                    \
  __WL_OF_SIGN(name, s, int)              \
  __WL_OF_SIGN(name, u, unsigned)         \
  __WL_RECTIFIED(name, s32, int, name, max) \
  __WL_RECTIFIED(name, s16x2, unsigned, __v##name##s2, __vmaxs2)
__WL_ALL(min)
__WL_ALL(max)
#undef __WL_ALL
#undef __WL_OF_SIGN
#undef __WL_WRAPPING_SUM
#undef __WL_RECTIFIED
#undef __WL_EXTREME
