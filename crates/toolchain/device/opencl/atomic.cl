// The atomic functions of OpenCL C 1.x, under both their names.
#include "builtin.h"

#define UPDATE(name, space, T, operation) \
  BUILTIN T name(volatile space T *p, T x) { return operation(p, x, __ATOMIC_RELAXED); }

#define ATOMICS(space, prefix, T)                                                            \
  UPDATE(prefix##add, space, T, __atomic_fetch_add)                                          \
  UPDATE(prefix##sub, space, T, __atomic_fetch_sub)                                          \
  UPDATE(prefix##and, space, T, __atomic_fetch_and)                                          \
  UPDATE(prefix##or, space, T, __atomic_fetch_or)                                            \
  UPDATE(prefix##xor, space, T, __atomic_fetch_xor)                                          \
  UPDATE(prefix##min, space, T, __atomic_fetch_min)                                          \
  UPDATE(prefix##max, space, T, __atomic_fetch_max)                                          \
  UPDATE(prefix##xchg, space, T, __atomic_exchange_n)                                        \
  BUILTIN T prefix##inc(volatile space T *p) { return prefix##add(p, (T)1); }                \
  BUILTIN T prefix##dec(volatile space T *p) { return prefix##sub(p, (T)1); }                \
  BUILTIN T prefix##cmpxchg(volatile space T *p, T expected, T x) {                          \
    __atomic_compare_exchange_n(p, &expected, x, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED); \
    return expected;                                                                         \
  }

#define ATOMICS_IN_SPACE(space, ...)                                    \
  ATOMICS(space, atomic_, int)                                          \
  ATOMICS(space, atomic_, uint)                                         \
  ATOMICS(space, atom_, int)                                            \
  ATOMICS(space, atom_, uint)                                           \
  ATOMICS(space, atom_, long)                                           \
  ATOMICS(space, atom_, ulong)                                          \
  BUILTIN float atomic_xchg(volatile space float *p, float x) {         \
    return AS(float, atomic_xchg((volatile space int *)p, AS(int, x))); \
  }
EACH_WRITABLE_SPACE(ATOMICS_IN_SPACE)
