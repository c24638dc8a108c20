// Floats and doubles that are stored as halves.
#include "rounding.h"

// The aligned forms keep three components in the space of four.
#define ALIGNED_STRIDE(N) (N == 3 ? 4 : N)

#define VECTOR_LOAD(N, space, name, stride) \
  BUILTIN float##N name##N(size_t offset, const space half *p) COMPONENTS(float, N, p[offset * stride(N) + i])

#define LOADS(space, ...)                                                            \
  BUILTIN float vload_half(size_t offset, const space half *p) { return p[offset]; } \
  EACH_VECTOR_WIDTH(VECTOR_LOAD, space, vload_half, )                                \
  EACH_VECTOR_WIDTH(VECTOR_LOAD, space, vloada_half, ALIGNED_STRIDE)
EACH_SPACE(LOADS)

#define VECTOR_STORE(N, space, T, mode, name, stride)                   \
  BUILTIN void name##N##mode(T##N x, size_t offset, space half *p) {    \
    UNROLLED_FOR(i, N) p[offset * stride(N) + i] = to_half##mode(x[i]); \
  }

#define STORES(mode, space, T)                                                                        \
  BUILTIN void vstore_half##mode(T x, size_t offset, space half *p) { p[offset] = to_half##mode(x); } \
  EACH_VECTOR_WIDTH(VECTOR_STORE, space, T, mode, vstore_half, )                                      \
  EACH_VECTOR_WIDTH(VECTOR_STORE, space, T, mode, vstorea_half, ALIGNED_STRIDE)
#define STORES_IN_SPACE(space, ...) EACH_ROUNDING(STORES, space, float) EACH_ROUNDING(STORES, space, double)
EACH_WRITABLE_SPACE(STORES_IN_SPACE)
