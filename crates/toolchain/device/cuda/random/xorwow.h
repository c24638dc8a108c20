// Marsaglia's XORWOW: a shift register of 160 bits, plus a counter.
#pragma once

__WL_RANDOM unsigned curand(curandStateXORWOW_t *__state) {
  unsigned *__v = __state->v, __mixed = __v[0] ^ (__v[0] >> 2);
  __v[0] = __v[1], __v[1] = __v[2], __v[2] = __v[3], __v[3] = __v[4];
  __v[4] ^= (__v[4] << 4) ^ __mixed ^ (__mixed << 1);
  return __v[4] + (__state->d += 362437);
}

namespace __warploom {
// Takes the register `__count << __power` steps ahead.
__WL_RANDOM void __jump(curandStateXORWOW_t *__state, unsigned long long __count, int __power) {
  static constexpr unsigned __jumps[][5] = {
#include "../tables/xorwow_jumps.def"
  };
  for (; __count; __count >>= 1, __power++) {
    if (!(__count & 1)) continue;
    unsigned __a = __state->v[0], __b = __state->v[1], __c = __state->v[2], __d = __state->v[3], __e = __state->v[4];
    unsigned __sa = 0, __sb = 0, __sc = 0, __sd = 0, __se = 0;
    for (int __word = 0; __word < 5; __word++) {
      unsigned __bits = __jumps[__power][__word];
      for (int __bit = 0; __bit < 32; __bit++, __bits >>= 1) {
        unsigned __mask = -(__bits & 1), __mixed = __a ^ (__a >> 2);
        __sa ^= __a & __mask, __sb ^= __b & __mask, __sc ^= __c & __mask, __sd ^= __d & __mask, __se ^= __e & __mask;
        __a = __b, __b = __c, __c = __d, __d = __e, __e ^= (__e << 4) ^ __mixed ^ (__mixed << 1);
      }
    }
    __state->v[0] = __sa, __state->v[1] = __sb, __state->v[2] = __sc, __state->v[3] = __sd, __state->v[4] = __se;
  }
}
} // namespace __warploom

__WL_RANDOM void skipahead(unsigned long long __n, curandStateXORWOW_t *__state) {
  __warploom::__jump(__state, __n, 0);
  __state->d += 362437 * unsigned(__n);
}

__WL_RANDOM void skipahead_sequence(unsigned long long __n, curandStateXORWOW_t *__state) {
  __warploom::__jump(__state, __n, 67);
}

__WL_RANDOM void curand_init(unsigned long long __seed, unsigned long long __subsequence, unsigned long long __offset,
                             curandStateXORWOW_t *__state) {
  unsigned __low = 1099087573u * (unsigned(__seed) ^ 0xaad26b49), __high = 2591861531u * (unsigned(__seed >> 32) ^ 0xf7dcefdd);
  curandStateXORWOW_t __start = {
      6615241 + __low + __high,
      {123456789 + __low, 362436069 ^ __low, 521288629 + __high, 88675123 ^ __high, 5783321 + __low}, 0, 0, 0, 0};
  skipahead_sequence(__subsequence, &__start);
  skipahead(__offset, &__start);
  *__state = __start;
}
