// Sub-group functions: collectives, shuffles, votes and ballots.
#include "warp.h"

BUILTIN int sub_group_all(int test) { return __nvvm_vote_all_sync(WHOLE_WARP, test); }
BUILTIN int sub_group_any(int test) { return __nvvm_vote_any_sync(WHOLE_WARP, test); }

#define COLLECTIVES(T, name, ...)                                                                                 \
  BUILTIN T sub_group_reduce_##name(T x) { return from_lane(WHOLE_WARP, inclusive_##name(x), lane_count() - 1); } \
  BUILTIN T sub_group_scan_inclusive_##name(T x) { return inclusive_##name(x); }                                  \
  BUILTIN T sub_group_scan_exclusive_##name(T x) { return exclusive_from_inclusive_##name(inclusive_##name(x)); }
EACH_OPERATION(COLLECTIVES)

BUILTIN int sub_group_elect(void) { return lane_id() == __builtin_ctz(ACTIVE); }
BUILTIN int sub_group_non_uniform_all(int test) { return __nvvm_vote_all_sync(ACTIVE, test); }
BUILTIN int sub_group_non_uniform_any(int test) { return __nvvm_vote_any_sync(ACTIVE, test); }

#define VECTOR_BROADCASTS(N, T)                                                                           \
  BUILTIN T##N sub_group_broadcast(T##N x, uint lane) COMPONENTS(T, N, from_lane(WHOLE_WARP, x[i], lane)) \
  BUILTIN T##N sub_group_non_uniform_broadcast(T##N x, uint lane) COMPONENTS(T, N, from_lane(ACTIVE, x[i], lane))

#define EXCHANGES(T, ...)                                                                          \
  BUILTIN T sub_group_broadcast(T x, uint lane) { return from_lane(WHOLE_WARP, x, lane); }         \
  BUILTIN T sub_group_non_uniform_broadcast(T x, uint lane) { return from_lane(ACTIVE, x, lane); } \
  EACH_VECTOR_WIDTH(VECTOR_BROADCASTS, T)                                                          \
  BUILTIN T sub_group_broadcast_first(T x) { return from_lane(ACTIVE, x, __builtin_ctz(ACTIVE)); } \
  BUILTIN T sub_group_shuffle(T x, uint lane) { return from_lane(ACTIVE, x, lane); }               \
  BUILTIN T sub_group_shuffle_xor(T x, uint bits) { return from_partner(ACTIVE, x, bits); }        \
  BUILTIN T sub_group_shuffle_up(T x, uint distance) { return from_below(ACTIVE, x, distance); }   \
  BUILTIN T sub_group_shuffle_down(T x, uint distance) { return from_above(ACTIVE, x, distance); } \
  BUILTIN int sub_group_non_uniform_all_equal(T x) {                                               \
    return sub_group_non_uniform_all(x == sub_group_broadcast_first(x));                           \
  }
EACH_TYPE(EXCHANGES)

HELPER uint4 as_ballot(uint lanes) { return (uint4)(lanes, 0, 0, 0); }
HELPER uint lanes_up_to(void) { return (2u << lane_id()) - 1; }
HELPER uint lanes_present(void) { return WHOLE_WARP >> (WARP_SIZE - lane_count()); }

BUILTIN uint4 sub_group_ballot(int test) { return as_ballot(__nvvm_vote_ballot_sync(ACTIVE, test)); }
BUILTIN int sub_group_ballot_bit_extract(uint4 ballot, uint lane) { return ballot.x >> lane & 1; }
BUILTIN int sub_group_inverse_ballot(uint4 ballot) { return sub_group_ballot_bit_extract(ballot, lane_id()); }
BUILTIN uint sub_group_ballot_bit_count(uint4 ballot) { return __builtin_popcount(ballot.x & lanes_present()); }
BUILTIN uint sub_group_ballot_inclusive_scan(uint4 ballot) { return __builtin_popcount(ballot.x & lanes_up_to()); }
BUILTIN uint sub_group_ballot_exclusive_scan(uint4 ballot) { return __builtin_popcount(ballot.x & lanes_below()); }
BUILTIN uint sub_group_ballot_find_lsb(uint4 ballot) { return __builtin_ctzg(ballot.x & lanes_present(), -1); }
BUILTIN uint sub_group_ballot_find_msb(uint4 ballot) { return 31 - __builtin_clzg(ballot.x & lanes_present(), 32); }

BUILTIN uint4 get_sub_group_eq_mask(void) { return as_ballot(1u << lane_id()); }
BUILTIN uint4 get_sub_group_lt_mask(void) { return as_ballot(lanes_below()); }
BUILTIN uint4 get_sub_group_le_mask(void) { return as_ballot(lanes_up_to()); }
BUILTIN uint4 get_sub_group_ge_mask(void) { return as_ballot(lanes_present() & ~lanes_below()); }
BUILTIN uint4 get_sub_group_gt_mask(void) { return as_ballot(lanes_present() & ~lanes_up_to()); }
