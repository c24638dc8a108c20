// Philox4x32-10 of Salmon and others: each block of four words is a hash of its counter.
#pragma once

__WL_RANDOM uint4 curand_Philox4x32_10(uint4 __c, uint2 __key) {
  for (int __round = 0; __round < 10; __round++) {
    unsigned long long __low = 0xd2511f53ull * __c.x, __high = 0xcd9e8d57ull * __c.z;
    __c = make_uint4(unsigned(__high >> 32) ^ __c.y ^ __key.x, __high, unsigned(__low >> 32) ^ __c.w ^ __key.y, __low);
    __key.x += 0x9e3779b9, __key.y += 0xbb67ae85;
  }
  return __c;
}

namespace __warploom {
// The subsequence is the upper half of the counter.
__WL_RANDOM void __philox_advance(curandStatePhilox4_32_10_t *__state, unsigned long long __blocks,
                                  unsigned long long __subsequences) {
  uint4 __c = __state->ctr;
  unsigned long long __low = (__c.x | 1ull * __c.y << 32) + __blocks;
  unsigned long long __high = (__c.z | 1ull * __c.w << 32) + __subsequences + (__low < __blocks);
  __state->ctr = make_uint4(__low, __low >> 32, __high, __high >> 32);
  __state->output = curand_Philox4x32_10(__state->ctr, __state->key);
}
} // namespace __warploom

__WL_RANDOM unsigned curand(curandStatePhilox4_32_10_t *__state) {
  uint4 __block = __state->output;
  unsigned __used = __state->STATE;
  __state->STATE = (__used + 1) % 4;
  if (__used == 3) __warploom::__philox_advance(__state, 1, 0);
  return __used == 0 ? __block.x : __used == 1 ? __block.y : __used == 2 ? __block.z : __block.w;
}

__WL_RANDOM uint4 curand4(curandStatePhilox4_32_10_t *__state) {
  uint4 __a = __state->output;
  __warploom::__philox_advance(__state, 1, 0);
  uint4 __b = __state->output;
  switch (__state->STATE) {
  case 1: return make_uint4(__a.y, __a.z, __a.w, __b.x);
  case 2: return make_uint4(__a.z, __a.w, __b.x, __b.y);
  case 3: return make_uint4(__a.w, __b.x, __b.y, __b.z);
  default: return __a;
  }
}

__WL_RANDOM void skipahead(unsigned long long __n, curandStatePhilox4_32_10_t *__state) {
  unsigned __used = __state->STATE + __n % 4;
  __state->STATE = __used % 4;
  __warploom::__philox_advance(__state, __n / 4 + __used / 4, 0);
}

__WL_RANDOM void skipahead_sequence(unsigned long long __n, curandStatePhilox4_32_10_t *__state) {
  __warploom::__philox_advance(__state, 0, __n);
}

__WL_RANDOM void curand_init(unsigned long long __seed, unsigned long long __subsequence, unsigned long long __offset,
                             curandStatePhilox4_32_10_t *__state) {
  *__state = {{}, {}, make_uint2(__seed, __seed >> 32), unsigned(__offset % 4), 0, 0, 0, 0};
  __warploom::__philox_advance(__state, __offset / 4, __subsequence);
}
