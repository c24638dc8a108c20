#include "self_check.h"

// Work-items update the cells together; afterwards each cell has the one value that any order gives.
#define LEGACY(T, prefix, cells)                                                                             \
  do {                                                                                                       \
    const T me = get_local_id(0);                                                                            \
    if (me < 9) cells[me] = me == 3 ? -1 : me == 5 ? 99 : 0;                                                 \
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);                                                     \
    prefix##add(&cells[0], me), prefix##sub(&cells[1], me), prefix##inc(&cells[2]);                          \
    prefix##and(&cells[3], ~me), prefix##or(&cells[4], me), prefix##min(&cells[5], me - 3);                  \
    prefix##max(&cells[6], me - 3), prefix##xor(&cells[7], me + 1), prefix##dec(&cells[0]);                  \
    for (T seen = 0, old; (old = prefix##cmpxchg(&cells[8], seen, seen + 2)) != seen;) seen = old;           \
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);                                                     \
    const bool is_signed = (T)-1 < 0;                                                                        \
    CHECK(cells[0] == 740 && cells[1] == (T)-780 && cells[2] == 40 && cells[3] == (T)-64 && cells[4] == 63); \
    CHECK(cells[5] == (is_signed ? (T)-3 : 0) && cells[6] == (is_signed ? 36 : (T)-1));                      \
    CHECK(cells[7] == 40 && cells[8] == 80);                                                                 \
  } while (0)

#define LEGACY_TEST(T, prefix)                                 \
  TEST_IN(legacy_##T, 40, 1, 1) {                              \
    local T shared[9];                                         \
    global T *own = (global T *)memory + 16 * get_group_id(0); \
    LEGACY(T, prefix, shared);                                 \
    LEGACY(T, prefix, own);                                    \
  }
LEGACY_TEST(int, atomic_)
LEGACY_TEST(uint, atomic_)
LEGACY_TEST(long, atom_)
LEGACY_TEST(ulong, atom_)

TEST(c11_results) {
  local atomic_long wide;
  local atomic_float real;
  atomic_init(&wide, 1l << 40);
  CHECK(atomic_fetch_add(&wide, 6) == 1l << 40);
  CHECK(atomic_fetch_and_explicit(&wide, 3, memory_order_acq_rel) == (1l << 40) + 6);
  CHECK(atomic_fetch_min_explicit(&wide, -7, HIDE(memory_order_release), memory_scope_work_group) == 2);
  long expected = 0;
  CHECK(!atomic_compare_exchange_strong(&wide, &expected, 1) && expected == -7);
  CHECK(atomic_compare_exchange_strong(&wide, &expected, 1) && atomic_load(&wide) == 1);
  atomic_store_explicit(&real, 1.5f, memory_order_release);
  CHECK(atomic_exchange(&real, -2.0f) == 1.5f && atomic_load_explicit(&real, memory_order_acquire) == -2);
}

TEST_IN(c11_lock, 40, 1, 1) {
  global atomic_flag *lock = (global atomic_flag *)memory;
  global atomic_int *finished = (global atomic_int *)memory + 1;
  for (bool done = false; !done;) {
    done = !atomic_flag_test_and_set_explicit(lock, memory_order_acquire, memory_scope_device);
    if (done) {
      memory[2] += 3;
      atomic_flag_clear_explicit(lock, memory_order_release, memory_scope_device);
    }
  }
  if (atomic_fetch_add(finished, 1) == 79) CHECK(memory[2] == 240);
}
