// vloadn and vstoren, which need only the alignment of one component.
#include "builtin.h"

#define LOAD(N, space, T) \
  BUILTIN T##N vload##N(size_t offset, const space T *p) COMPONENTS(T, N, p[offset * N + i])

#define STORE(N, space, T) \
  BUILTIN void vstore##N(T##N x, size_t offset, space T *p) { UNROLLED_FOR(i, N) p[offset * N + i] = x[i]; }

#define IN_SPACE(space, access, T) EACH_VECTOR_WIDTH(access, space, T)
#define ACCESSES(T, ...) EACH_SPACE(IN_SPACE, LOAD, T) EACH_WRITABLE_SPACE(IN_SPACE, STORE, T)
EACH_TYPE(ACCESSES)
