// Reductions and scans over a part of a sub-group: the work-items that arrive, or a cluster of them.
#include "warp.h"

#define NO_LANE WARP_SIZE
HELPER uint highest(uint lanes) { return lanes ? 31 - __builtin_clz(lanes) : NO_LANE; }

HELPER uint cluster(uint size) {
  size = MIN(size, WARP_SIZE);
  return WHOLE_WARP >> (WARP_SIZE - size) << (lane_id() & -size);
}

// `lanes` may have gaps, so each lane follows a link to the one before it, and each step doubles the link's reach.
#define SCANS(T, name, combine, identity)                                                                        \
  HELPER T scan_##name(uint active, uint lanes, T x) {                                                           \
    uint link = highest(lanes & lanes_below());                                                                  \
    UNROLLED_FOR(step, 5) {                                                                                      \
      uint source = link == NO_LANE ? lane_id() : link;                                                          \
      T earlier = from_lane(active, x, source);                                                                  \
      x = link == NO_LANE ? x : (T)combine(earlier, x);                                                          \
      link = from_lane(active, link, source);                                                                    \
    }                                                                                                            \
    return x;                                                                                                    \
  }                                                                                                              \
  BUILTIN T sub_group_clustered_reduce_##name(T x, uint size) {                                                  \
    uint active = ACTIVE, lanes = active & cluster(size);                                                        \
    return from_lane(active, scan_##name(active, lanes, x), highest(lanes));                                     \
  }                                                                                                              \
  BUILTIN T sub_group_non_uniform_reduce_##name(T x) { return sub_group_clustered_reduce_##name(x, WARP_SIZE); } \
  BUILTIN T sub_group_non_uniform_scan_inclusive_##name(T x) {                                                   \
    uint active = ACTIVE;                                                                                        \
    return scan_##name(active, active, x);                                                                       \
  }                                                                                                              \
  BUILTIN T sub_group_non_uniform_scan_exclusive_##name(T x) {                                                   \
    uint active = ACTIVE, link = highest(active & lanes_below());                                                \
    T earlier = from_lane(active, scan_##name(active, active, x), MIN(link, lane_id()));                         \
    return link == NO_LANE ? (T)(identity) : earlier;                                                            \
  }

#define MULTIPLY(a, b) ((a) * (b))
// An unsigned product wraps, where a signed one would be undefined.
#define WRAPPING_MULTIPLY(a, b) ((ulong)(a) * (ulong)(b))
#define AND(a, b) ((a) & (b))
#define OR(a, b) ((a) | (b))
#define XOR(a, b) ((a) ^ (b))
#define INTEGER_SCANS(T, ...) \
  SCANS(T, mul, WRAPPING_MULTIPLY, 1) SCANS(T, and, AND, -1) SCANS(T, or, OR, 0) SCANS(T, xor, XOR, 0)
EACH_OPERATION(SCANS)
EACH_INTEGER(INTEGER_SCANS)
EACH_REAL(SCANS, mul, MULTIPLY, 1)

#define LOGICAL_FORM(form, name)                                        \
  BUILTIN int sub_group_non_uniform_##form##_logical_##name(int test) { \
    return sub_group_non_uniform_##form##_##name((int)(test != 0)) & 1; \
  }
#define LOGICAL(name)                                                                              \
  LOGICAL_FORM(reduce, name) LOGICAL_FORM(scan_inclusive, name) LOGICAL_FORM(scan_exclusive, name) \
  BUILTIN int sub_group_clustered_reduce_logical_##name(int test, uint size) {                     \
    return sub_group_clustered_reduce_##name((int)(test != 0), size);                              \
  }
LOGICAL(and)
LOGICAL(or)
LOGICAL(xor)

#define ROTATIONS(T, ...)                                                                     \
  BUILTIN T sub_group_clustered_rotate(T x, int distance, uint size) {                        \
    return from_lane(ACTIVE, x, (lane_id() & -size) | ((lane_id() + distance) & (size - 1))); \
  }                                                                                           \
  BUILTIN T sub_group_rotate(T x, int distance) {                                             \
    int size = MIN(WARP_SIZE, local_linear_size());                                           \
    return from_lane(ACTIVE, x, (lane_id() + size + distance % size) % size);                 \
  }
EACH_TYPE(ROTATIONS)
