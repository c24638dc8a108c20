// Sobol's quasirandom points. A state walks one dimension, whose directions come from curandGetDirectionVectors.
#pragma once

// From one point to the next, one bit of the index's Gray code changes.
#define __WL_SOBOL(State, Word, BITS)                                                      \
  __WL_RANDOM void skipahead(Word __n, State *__state) {                                   \
    __state->i += __n, __state->x = __state->c;                                            \
    for (Word __code = __state->i ^ (__state->i >> 1); __code; __code &= __code - 1)       \
      __state->x ^= __state->direction_vectors[__builtin_ctzll(__code)];                   \
  }                                                                                        \
  __WL_RANDOM Word curand(State *__state) {                                                \
    Word __point = __state->x;                                                             \
    __state->x ^= __state->direction_vectors[__builtin_ctzll(++__state->i | 1ull << (BITS - 1))]; \
    return __point;                                                                        \
  }                                                                                        \
  __WL_RANDOM void curand_init(const Word *__directions, Word __offset, State *__state) {  \
    __state->i = __state->c = 0;                                                           \
    for (int __bit = 0; __bit < BITS; __bit++) __state->direction_vectors[__bit] = __directions[__bit]; \
    skipahead(__offset, __state);                                                          \
  }
__WL_SOBOL(curandStateSobol32_t, unsigned, 32)
__WL_SOBOL(curandStateSobol64_t, unsigned long long, 64)
#undef __WL_SOBOL
