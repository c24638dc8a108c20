// min, max and clamp, for integers and reals alike.
#include "builtin.h"

#define CLAMP_TO_SCALARS(N, T) \
  BUILTIN T##N clamp(T##N x, T low, T high) { return clamp(x, (T##N)low, (T##N)high); }

#define MIN_MAX(T, lesser, greater)                \
  DEFINE_2(T, min, T, T, lesser(x, y))             \
  DEFINE_2(T, max, T, T, greater(x, y))            \
  DEFINE_3(T, clamp, T, lesser(greater(x, y), z))  \
  EACH_VECTOR_WIDTH(WITH_SCALAR_SECOND, T, min, T) \
  EACH_VECTOR_WIDTH(WITH_SCALAR_SECOND, T, max, T) \
  EACH_VECTOR_WIDTH(CLAMP_TO_SCALARS, T)

EACH_INTEGER(MIN_MAX, MIN, MAX)
EACH_REAL(MIN_MAX, FMIN, FMAX)
