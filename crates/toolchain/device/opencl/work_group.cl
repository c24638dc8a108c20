// Work-group functions. Each ends with a barrier, so that the next one may reuse the memory.
#include "warp.h"

local void *__wl_work_group_memory(void);

BUILTIN int work_group_all(int test) { return __nvvm_bar0_and(test); }
BUILTIN int work_group_any(int test) { return __nvvm_bar0_or(test); }

#define BROADCASTS(T, ...)                                                                                     \
  BUILTIN T work_group_broadcast(T value, size_t x, size_t y, size_t z) {                                      \
    local T *cell = __wl_work_group_memory();                                                                  \
    if (local_linear_id() == (z * local_size(1) + y) * local_size(0) + x) *cell = value;                       \
    __syncthreads();                                                                                           \
    value = *cell;                                                                                             \
    __syncthreads();                                                                                           \
    return value;                                                                                              \
  }                                                                                                            \
  BUILTIN T work_group_broadcast(T value, size_t x, size_t y) { return work_group_broadcast(value, x, y, 0); } \
  BUILTIN T work_group_broadcast(T value, size_t x) { return work_group_broadcast(value, x, 0, 0); }
EACH_TYPE(BROADCASTS)

#define COLLECTIVES(T, name, combine, identity)                                                       \
  /* The total of the first `warps` warps, given each warp's own inclusive scan. */                   \
  HELPER T total_##name(T inclusive, uint warps) {                                                    \
    local T *totals = __wl_work_group_memory();                                                       \
    if (lane_id() == lane_count() - 1) totals[warp_id()] = inclusive;                                 \
    __syncthreads();                                                                                  \
    T total = (T)(identity);                                                                          \
    for (uint warp = 0; warp < warps; warp++) total = combine(total, totals[warp]);                   \
    __syncthreads();                                                                                  \
    return total;                                                                                     \
  }                                                                                                   \
  BUILTIN T work_group_reduce_##name(T x) { return total_##name(inclusive_##name(x), warp_count()); } \
  BUILTIN T work_group_scan_inclusive_##name(T x) {                                                   \
    T inclusive = inclusive_##name(x);                                                                \
    return combine(total_##name(inclusive, warp_id()), inclusive);                                    \
  }                                                                                                   \
  BUILTIN T work_group_scan_exclusive_##name(T x) {                                                   \
    T inclusive = inclusive_##name(x), exclusive = exclusive_from_inclusive_##name(inclusive);        \
    return combine(total_##name(inclusive, warp_id()), exclusive);                                    \
  }
EACH_OPERATION(COLLECTIVES)
