// The maths functions that give a second result through a pointer.
#include "builtin.h"
#include <math.h>

#define VECTOR_PAIR(N, space, T, name, S, parameters, ...)  \
  BUILTIN T##N name(parameters(T##N), space S##N *second) { \
    T##N firsts;                                            \
    S##N seconds;                                           \
    UNROLLED_FOR(i, N) {                                    \
      S component;                                          \
      firsts[i] = name##_of(__VA_ARGS__, &component);       \
      seconds[i] = component;                               \
    }                                                       \
    *second = seconds;                                      \
    return firsts;                                          \
  }

#define ONE(T) T x
#define TWO(T) T x, T y
#define ONE_ARGUMENT(index) x index
#define TWO_ARGUMENT(index) x index, y index

// Defines `T name(x, S *)` or `T name(x, y, S *)` from the scalar helper `name_of`.
#define PAIR_IN_SPACE(space, T, name, S, count)      \
  BUILTIN T name(count(T), space S *second) {        \
    S value;                                         \
    T first = name##_of(count##_ARGUMENT(), &value); \
    *second = value;                                 \
    return first;                                    \
  }                                                  \
  EACH_VECTOR_WIDTH(VECTOR_PAIR, space, T, name, S, count, count##_ARGUMENT([i]))
#define PAIR(...) EACH_WRITABLE_SPACE(PAIR_IN_SPACE, __VA_ARGS__)

// C is the type that T is computed in, `f` the suffix of its library functions, and `below_one` the last T below 1.
#define PAIRS(T, C, f, below_one)                                                        \
  HELPER T frexp_of(T x, int *exponent) { return __nv_frexp##f(x, exponent); }           \
  HELPER T lgamma_r_of(T x, int *sign) { return __wl_lgamma_r##f(x, sign); }             \
  HELPER T remquo_of(T x, T y, int *quotient) { return __nv_remquo##f(x, y, quotient); } \
  HELPER T modf_of(T x, T *whole) {                                                      \
    C computed, fraction = __nv_modf##f(x, &computed);                                   \
    *whole = computed;                                                                   \
    return fraction;                                                                     \
  }                                                                                      \
  HELPER T fract_of(T x, T *floor) {                                                     \
    C computed, fraction = __wl_fract##f(x, &computed);                                  \
    *floor = computed;                                                                   \
    return fraction > below_one ? below_one : fraction;                                  \
  }                                                                                      \
  HELPER T sincos_of(T x, T *cosine) {                                                   \
    C sine, computed;                                                                    \
    __nv_sincos##f(x, &sine, &computed);                                                 \
    *cosine = computed;                                                                  \
    return sine;                                                                         \
  }                                                                                      \
  PAIR(T, frexp, int, ONE)                                                               \
  PAIR(T, lgamma_r, int, ONE)                                                            \
  PAIR(T, remquo, int, TWO)                                                              \
  PAIR(T, modf, T, ONE)                                                                  \
  PAIR(T, fract, T, ONE)                                                                 \
  PAIR(T, sincos, T, ONE)

PAIRS(half, float, f, 0x1.ffcp-1f)
PAIRS(float, float, f, 0x1.fffffep-1f)
PAIRS(double, double, , 0x1.fffffffffffffp-1)
