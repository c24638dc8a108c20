// The work-groups here have 75 work-items, so the last of their three sub-groups is partial.
#include "self_check.h"

static int sample(int item) { return item * 37 % 23 % 9 + (item == 70 ? 0 : 1); }

#define ADD(a, b) ((a) + (b))

// Compares the three collectives of one operation with loops over the members from `first` to `end`.
#define COLLECTIVES(group, T, name, combine, identity)                \
  do {                                                                \
    T total = identity, before = identity;                            \
    for (int item = first; item < end; item++) {                      \
      if (item == me) before = total;                                 \
      total = combine(total, (T)sample(item));                        \
    }                                                                 \
    const T x = sample(me);                                           \
    CHECK(group##_reduce_##name(x) == total);                         \
    CHECK(group##_scan_exclusive_##name(x) == before);                \
    CHECK(group##_scan_inclusive_##name(x) == (T)combine(before, x)); \
  } while (0)

#define OPERATIONS(group, T, least, greatest) \
  COLLECTIVES(group, T, add, ADD, 0);         \
  COLLECTIVES(group, T, min, min, greatest);  \
  COLLECTIVES(group, T, max, max, least)

TEST_IN(work_groups, 5, 5, 3) {
  const int me = get_local_linear_id(), first = 0, end = 75;
  OPERATIONS(work_group, int, INT_MIN, INT_MAX);
  OPERATIONS(work_group, double, -INFINITY, INFINITY);
  CHECK(work_group_any(me == 74) && !work_group_any(0) && work_group_all(me + 1) && !work_group_all(me));
  CHECK(work_group_broadcast((long)me << 33, 4, 1, 2) == 59l << 33);
}

TEST_IN(sub_groups, 25, 3, 1) {
  const int me = get_local_linear_id(), first = me / 32 * 32, end = min(first + 32, 75), lane = me - first;
  CHECK(get_sub_group_local_id() == lane && get_sub_group_id() == me / 32 && get_sub_group_size() == end - first);
  CHECK(get_num_sub_groups() == 3 && get_max_sub_group_size() == 32);
  OPERATIONS(sub_group, uchar, 0, UCHAR_MAX);
  OPERATIONS(sub_group, long, LONG_MIN, LONG_MAX);
  OPERATIONS(sub_group, half, -INFINITY, INFINITY);
  CHECK(sub_group_all(lane + 1) && !sub_group_all(lane) && !sub_group_any(me == 74) == (first < 64));
  CHECK_ALL(sub_group_broadcast((float2)(me, -me), 3) == (float2)(first + 3, -first - 3));
  CHECK(sub_group_shuffle(me, end - 1 - me) == end - 1 - lane);
  const int partner = sub_group_shuffle_xor(me, 1);
  const int below = sub_group_shuffle_up(me, 2), above = sub_group_shuffle_down(me, 2);
  CHECK((me == 74 || partner == (me ^ 1)) && (lane < 2 || below == me - 2) && (me + 2 >= end || above == me + 2));

  local int cells[75];
  cells[me] = me;
  sub_group_barrier(CLK_LOCAL_MEM_FENCE);
  CHECK(cells[end - 1 - lane] == end - 1 - lane);
}

TEST_IN(some_lanes, 75, 1, 1) {
  const uint lane = get_sub_group_local_id(), present = UINT_MAX >> (32 - get_sub_group_size());
  CHECK(get_sub_group_eq_mask().x == 1u << lane && get_sub_group_gt_mask().x == (present & ~get_sub_group_le_mask().x));
  CHECK((get_sub_group_lt_mask().x ^ get_sub_group_ge_mask().x) == present);
  if (lane % 4 != 2) return;
  const uint4 ballot = sub_group_ballot(1);
  CHECK_ALL(ballot == (uint4)(0x44444444 & present, 0, 0, 0));
  CHECK(sub_group_elect() == (lane == 2) && sub_group_broadcast_first(lane) == 2 && sub_group_inverse_ballot(ballot));
  CHECK(sub_group_ballot_exclusive_scan(ballot) == lane / 4 && sub_group_ballot_inclusive_scan(ballot) == lane / 4 + 1);
  CHECK(sub_group_ballot_find_lsb(ballot) == 2);
  CHECK(sub_group_ballot_find_msb(ballot) == 4 * sub_group_ballot_bit_count(ballot) - 2);
  CHECK(sub_group_non_uniform_all_equal(lane % 4) && !sub_group_non_uniform_all_equal(lane));
}

#define MULTIPLY(a, b) ((a) * (b))
#define XOR(a, b) ((a) ^ (b))

// The same for the lanes in `members`, and for those of them that share a cluster of eight.
#define AMONG_MEMBERS(T, name, combine, identity)                                                      \
  do {                                                                                                 \
    T total = identity, before = identity, nearby = identity;                                          \
    for (int other = 0; other < 32; other++) {                                                         \
      if (other == lane) before = total;                                                               \
      if (members >> other & 1) total = combine(total, (T)(other % 3 + 1));                            \
      if (members >> other & 1 && other / 8 == lane / 8) nearby = combine(nearby, (T)(other % 3 + 1)); \
    }                                                                                                  \
    const T x = lane % 3 + 1;                                                                          \
    CHECK(sub_group_non_uniform_reduce_##name(x) == total);                                            \
    CHECK(sub_group_non_uniform_scan_exclusive_##name(x) == before);                                   \
    CHECK(sub_group_non_uniform_scan_inclusive_##name(x) == (T)combine(before, x));                    \
    CHECK(sub_group_clustered_reduce_##name(x, 8) == nearby);                                          \
  } while (0)

TEST_IN(arithmetic_of_some_lanes, 75, 1, 1) {
  const int lane = get_sub_group_local_id();
  const uint members = 0xb7f00e9a & UINT_MAX >> (32 - get_sub_group_size());
  const int turned = sub_group_rotate(lane, -3), turned_in_four = sub_group_clustered_rotate(lane, 1, 4);
  CHECK(get_sub_group_size() < 32 || (turned == (lane + 29) % 32 && turned_in_four == lane / 4 * 4 + (lane + 1) % 4));
  if (!(members >> lane & 1)) return;
  AMONG_MEMBERS(short, add, ADD, 0);
  AMONG_MEMBERS(double, mul, MULTIPLY, 1);
  AMONG_MEMBERS(ulong, xor, XOR, 0);
  CHECK(sub_group_non_uniform_scan_exclusive_logical_and(lane - 3) == (lane <= 3));
}
