// Every atomic function, in every scope, against the same operation done plainly.
#include "expect.h"

#define ONE_SCOPE(function, T, before, after, ...)        \
  {                                                       \
    T *cell = (T *)memory;                                \
    *cell = before;                                       \
    EXPECT(function(cell, __VA_ARGS__) == (T)(before));   \
    EXPECT(*(volatile T *)cell == (T)(after));            \
  }
#define CASE(function, ...) \
  ONE_SCOPE(function, __VA_ARGS__) ONE_SCOPE(function##_block, __VA_ARGS__) ONE_SCOPE(function##_system, __VA_ARGS__)

typedef unsigned long long ull;

__global__ void each(void *memory) {
  CASE(atomicAdd, int, 5, -2, -7)
  CASE(atomicAdd, ull, 0xffffffff, 1ull << 32, 1)
  CASE(atomicAdd, float, 1.5f, 1.75f, 0.25f)
  CASE(atomicAdd, double, 1.5, 1.75, 0.25)
  CASE(atomicSub, int, 5, -2, 7)
  CASE(atomicSub, unsigned, 0, ~0u, 1)
  CASE(atomicExch, float, 1.5f, -2.f, -2.f)
  CASE(atomicExch, ull, 1, 1ull << 40, 1ull << 40)
  CASE(atomicMin, int, 1, -1, -1)
  CASE(atomicMin, unsigned, 1, 1, ~0u)
  CASE(atomicMax, long long, 1, 1, -1)
  CASE(atomicMax, ull, 1, ~0ull, ~0ull)
  CASE(atomicInc, unsigned, 3, 0, 3)
  CASE(atomicDec, unsigned, 0, 9, 9)
  CASE(atomicAnd, int, 12, 8, 10)
  CASE(atomicOr, unsigned, 12, 14, 10)
  CASE(atomicXor, ull, 12, 6, 10)
  CASE(atomicCAS, int, 4, 7, 4, 7)
  CASE(atomicCAS, ull, 4, 4, 5, 7)
  ONE_SCOPE(atomicCAS, unsigned short, 4, 7, 4, 7)
}

int main() {
  each<<<1, 1>>>(managed<ull>());
  return finish();
}
