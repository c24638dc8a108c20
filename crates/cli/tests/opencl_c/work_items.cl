#include "self_check.h"

TEST_IN(positions, 3, 2, 7) {
  CHECK(get_work_dim() == 3);
  CHECK(get_local_size(0) == 3 && get_local_size(1) == 2 && get_enqueued_local_size(2) == 7);
  CHECK(get_global_size(0) == 6 && get_num_groups(0) == 2 && get_num_groups(2) == 1);
  CHECK(get_global_offset(0) == 10 && get_global_offset(1) == 20 && get_global_offset(2) == 1ul << 32);
  for (uint d = HIDE(0); d < 3; d++)
    CHECK(get_global_id(d) == get_global_offset(d) + get_group_id(d) * get_local_size(d) + get_local_id(d));
  CHECK(get_global_id(3) == 0 && get_local_size(3) == 1 && get_global_size(9) == 1 && get_global_offset(3) == 0);
  CHECK(get_local_linear_id() == get_local_id(2) * 6 + get_local_id(1) * 3 + get_local_id(0));
  CHECK(get_global_linear_id() == get_local_id(2) * 12 + get_local_id(1) * 6 + get_global_id(0) - 10);
  CHECK(atomic_inc(&memory[get_global_linear_id()]) == 0);
}

global int counter = 40;
global int *global counter_address = &counter;

static int space_of(int *p) { return (to_global(p) != NULL) + 2 * (to_local(p) != NULL) + 4 * (to_private(p) != NULL); }

TEST(address_spaces) {
  local int shared;
  int own = 0;
  int *pointers[] = {&memory[get_group_id(0)], &shared, &own};
  for (int i = HIDE(0); i < 3; i++) {
    *pointers[i] = i + 5;
    CHECK(space_of(pointers[i]) == 1 << i);
  }
  CHECK(memory[get_group_id(0)] == 5 && shared == 6 && own == 7);
  CHECK(get_fence(pointers[HIDE(1)]) == CLK_LOCAL_MEM_FENCE);
  int before = atomic_inc(counter_address);
  CHECK(before == 40 || before == 41);
}

TEST_IN(async_copies, 5, 2, 1) {
  local int tile[24];
  local int3 triples[3];
  global int *mine = memory + 256 * get_group_id(0);
  size_t me = get_local_linear_id();
  for (int i = me; i < 72; i += 10) mine[i] = i + 1;
  barrier(CLK_GLOBAL_MEM_FENCE);

  event_t event = async_work_group_strided_copy(tile, mine, 24, 3, 0);
  event = async_work_group_copy(triples, (global int3 *)mine, 3, event);
  wait_group_events(1, &event);
  CHECK(tile[23 - me] == 3 * (23 - me) + 1 && all(triples[2] == (int3)(9, 10, 11)));

  event = async_work_group_strided_copy(mine + 100, tile, 24, 2, 0);
  wait_group_events(1, &event);
  CHECK(mine[146 - 2 * me] == tile[23 - me] && mine[101 + 2 * me] == 0 && mine[148] == 0);
}

TEST_IN(copies_of_boxes, 3, 1, 1) {
  local short box[2][3][4];
  global short *mine = (global short *)memory + 256 * get_group_id(0);
  for (int i = get_local_id(0); i < 100; i += 3) mine[i] = i;
  barrier(CLK_GLOBAL_MEM_FENCE);

  event_t event = async_work_group_copy_3D3D(box, 1, mine, 7, sizeof(short), 3, 2, 2, 10, 50, 4, 12, 0);
  async_work_group_copy_fence(CLK_LOCAL_MEM_FENCE);
  event = async_work_group_copy_2D2D(mine, 100, box, 13, sizeof(short), 2, 2, 4, 5, event);
  wait_group_events(1, &event);
  CHECK(box[0][0][1] == 7 && box[0][1][3] == 19 && box[1][1][2] == 68);
  CHECK(mine[100] == 57 && mine[101] == 58 && mine[102] == 0 && mine[106] == 68);
}

global volatile long3 global_triple = (long3)(1, 2, 3);
global volatile long global_neighbour = 4;

TEST_IN(a_variable_of_three_components_has_room_for_four, 2, 1, 1) {
  local int3 triple;
  local int neighbour;
  if (get_local_id(0) == 0) neighbour = 7;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) == 1) triple = HIDE((int3)(1, 2, 3));
  barrier(CLK_LOCAL_MEM_FENCE);
  CHECK(neighbour == 7 && triple.z == 3 && global_triple.z == 3);
  if (get_global_linear_id() == 0) global_triple = HIDE((long3)3);
  CHECK(global_neighbour == 4);
}
