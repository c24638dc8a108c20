// Exchanges and scans within a warp, for every scalar type.
#pragma once
#include "position.h"

// Lanes that a partial warp lacks count as exited, so they may be named.
#define WHOLE_WARP (~0u)
// The lanes that take part in a function that not all of them need reach.
#define ACTIVE __nvvm_activemask()

HELPER uint lanes_below(void) { return (1u << lane_id()) - 1; }

#define EXCHANGE_WORD(T, name, instruction, bound)                                 \
  HELPER T name(uint lanes, T x, uint operand) {                                   \
    return AS(T, (SIGNED(T))instruction(lanes, AS(SIGNED(T), x), operand, bound)); \
  }
#define EXCHANGE_PAIR(T, name)                                    \
  HELPER T name(uint lanes, T x, uint operand) {                  \
    uint low = name(lanes, (uint)AS(ulong, x), operand);          \
    uint high = name(lanes, (uint)(AS(ulong, x) >> 32), operand); \
    return AS(T, (ulong)high << 32 | low);                        \
  }
#define EXCHANGE(name, ...)                                                        \
  EXCHANGE_WORD(char, name, __VA_ARGS__) EXCHANGE_WORD(uchar, name, __VA_ARGS__)   \
  EXCHANGE_WORD(short, name, __VA_ARGS__) EXCHANGE_WORD(ushort, name, __VA_ARGS__) \
  EXCHANGE_WORD(int, name, __VA_ARGS__) EXCHANGE_WORD(uint, name, __VA_ARGS__)     \
  EXCHANGE_WORD(half, name, __VA_ARGS__) EXCHANGE_WORD(float, name, __VA_ARGS__)   \
  EXCHANGE_PAIR(long, name) EXCHANGE_PAIR(ulong, name) EXCHANGE_PAIR(double, name)

EXCHANGE(from_lane, __nvvm_shfl_sync_idx_i32, WARP_SIZE - 1)
EXCHANGE(from_below, __nvvm_shfl_sync_up_i32, 0)
EXCHANGE(from_above, __nvvm_shfl_sync_down_i32, WARP_SIZE - 1)
EXCHANGE(from_partner, __nvvm_shfl_sync_bfly_i32, WARP_SIZE - 1)

// Calls M(T, name, combine, identity) for each operation of the reductions and scans.
#define ADD(a, b) ((a) + (b))
#define INTEGER_OPERATIONS(T, M) M(T, add, ADD, 0) M(T, min, MIN, INTEGER_MAX(T)) M(T, max, MAX, INTEGER_MIN(T))
#define REAL_OPERATIONS(T, M) M(T, add, ADD, 0) M(T, min, FMIN, INFINITY) M(T, max, FMAX, -INFINITY)
#define EACH_OPERATION(M) EACH_INTEGER(INTEGER_OPERATIONS, M) EACH_REAL(REAL_OPERATIONS, M)

#define WARP_SCANS(T, name, combine, identity)             \
  HELPER T inclusive_##name(T x) {                         \
    UNROLLED_FOR(step, 5) {                                \
      T below = from_below(WHOLE_WARP, x, 1u << step);     \
      x = lane_id() >= 1u << step ? combine(below, x) : x; \
    }                                                      \
    return x;                                              \
  }                                                        \
  HELPER T exclusive_from_inclusive_##name(T inclusive) {  \
    T below = from_below(WHOLE_WARP, inclusive, 1);        \
    return lane_id() == 0 ? (T)(identity) : below;         \
  }
EACH_OPERATION(WARP_SCANS)
