// The local memory of the work-group functions: a cell for each warp.
// This file is C, since OpenCL C lets only a kernel declare local memory.
#define LOCAL __attribute__((address_space(3)))

static LOCAL __attribute__((loader_uninitialized)) long __wl_cells[32];

LOCAL void *__wl_work_group_memory(void) { return __wl_cells; }
