// Where a work-item is in its launch.
#pragma once
#include "builtin.h"

#define ENVIRONMENT_REGISTER(name, number) uint name(void) __asm__("llvm.nvvm.read.ptx.sreg.envreg" #number)

// What the launch provides.
ENVIRONMENT_REGISTER(work_dimensions, 0);
ENVIRONMENT_REGISTER(offset_x_low, 1);
ENVIRONMENT_REGISTER(offset_x_high, 2);
ENVIRONMENT_REGISTER(offset_y_low, 3);
ENVIRONMENT_REGISTER(offset_y_high, 4);
ENVIRONMENT_REGISTER(offset_z_low, 5);
ENVIRONMENT_REGISTER(offset_z_high, 6);
// Not zero where the driver covers the range in x with more than one launch.
ENVIRONMENT_REGISTER(x_items_in_other_launches, 7);

// LLVM assumes CUDA's limits for these four registers, and OpenCL may exceed them. Inline assembly would read them
// too, but LLVM neither merges nor moves it. So spare registers stand in, and `ptx.rs` puts the real names back.
ENVIRONMENT_REGISTER(ctaid_y, 28);
ENVIRONMENT_REGISTER(ctaid_z, 29);
ENVIRONMENT_REGISTER(nctaid_y, 30);
ENVIRONMENT_REGISTER(nctaid_z, 31);

#define SPECIAL(name) (uint) __nvvm_read_ptx_sreg_##name()
#define BY_DIMENSION(d, x, y, z, beyond) (d == 0 ? x : d == 1 ? y : d == 2 ? z : beyond)

HELPER uint local_id(uint d) { return BY_DIMENSION(d, SPECIAL(tid_x), SPECIAL(tid_y), SPECIAL(tid_z), 0); }
HELPER uint local_size(uint d) { return BY_DIMENSION(d, SPECIAL(ntid_x), SPECIAL(ntid_y), SPECIAL(ntid_z), 1); }
HELPER uint group_id(uint d) { return BY_DIMENSION(d, SPECIAL(ctaid_x), ctaid_y(), ctaid_z(), 0); }
HELPER uint group_count(uint d) { return BY_DIMENSION(d, SPECIAL(nctaid_x), nctaid_y(), nctaid_z(), 1); }

HELPER uint local_linear_id(void) { return (local_id(2) * local_size(1) + local_id(1)) * local_size(0) + local_id(0); }
HELPER uint local_linear_size(void) { return local_size(0) * local_size(1) * local_size(2); }

// A sub-group is a warp.
#define WARP_SIZE 32u
HELPER uint lane_id(void) { return local_linear_id() % WARP_SIZE; }
HELPER uint warp_id(void) { return local_linear_id() / WARP_SIZE; }
HELPER uint warp_count(void) { return (local_linear_size() + WARP_SIZE - 1) / WARP_SIZE; }
HELPER uint lane_count(void) { return MIN(WARP_SIZE, local_linear_size() - warp_id() * WARP_SIZE); }
