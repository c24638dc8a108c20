// Work-item functions, barriers, fences and questions about address spaces.
#include "position.h"

#define OFFSET(axis) ((ulong)offset_##axis##_high() << 32 | offset_##axis##_low())

BUILTIN uint get_work_dim(void) { return work_dimensions(); }
BUILTIN size_t get_local_id(uint d) { return local_id(d); }
BUILTIN size_t get_local_size(uint d) { return local_size(d); }
BUILTIN size_t get_enqueued_local_size(uint d) { return local_size(d); }
BUILTIN size_t get_group_id(uint d) { return group_id(d); }
BUILTIN size_t get_num_groups(uint d) { return group_count(d); }
BUILTIN size_t get_global_size(uint d) {
  return (size_t)group_count(d) * local_size(d) + (d == 0 ? x_items_in_other_launches() : 0);
}
BUILTIN size_t get_global_offset(uint d) { return BY_DIMENSION(d, OFFSET(x), OFFSET(y), OFFSET(z), 0); }

HELPER size_t id_without_offset(uint d) { return (size_t)group_id(d) * local_size(d) + local_id(d); }

BUILTIN size_t get_global_id(uint d) { return id_without_offset(d) + get_global_offset(d); }
BUILTIN size_t get_local_linear_id(void) { return local_linear_id(); }
BUILTIN size_t get_global_linear_id(void) {
  return (id_without_offset(2) * get_global_size(1) + id_without_offset(1)) * get_global_size(0) + id_without_offset(0);
}

BUILTIN uint get_sub_group_local_id(void) { return lane_id(); }
BUILTIN uint get_sub_group_size(void) { return lane_count(); }
BUILTIN uint get_max_sub_group_size(void) { return MIN(WARP_SIZE, local_linear_size()); }
BUILTIN uint get_sub_group_id(void) { return warp_id(); }
BUILTIN uint get_num_sub_groups(void) { return warp_count(); }
BUILTIN uint get_enqueued_num_sub_groups(void) { return warp_count(); }

HELPER void fence(cl_mem_fence_flags flags, memory_scope scope) {
  if (flags == CLK_LOCAL_MEM_FENCE || (scope != memory_scope_device && scope != memory_scope_all_devices))
    __nvvm_membar_cta();
  else if (scope == memory_scope_device)
    __nvvm_membar_gl();
  else
    __nvvm_membar_sys();
}

// Programs that pass data between work-groups rely on these reaching the whole device, as they do on GPUs.
BUILTIN void mem_fence(cl_mem_fence_flags flags) { fence(flags, memory_scope_device); }
BUILTIN void read_mem_fence(cl_mem_fence_flags flags) { fence(flags, memory_scope_device); }
BUILTIN void write_mem_fence(cl_mem_fence_flags flags) { fence(flags, memory_scope_device); }

BUILTIN void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order, memory_scope scope) {
  if (order != memory_order_relaxed) fence(flags, scope);
}

// A barrier orders memory among those that take part; only a wider scope needs a fence too.
#define BARRIER(name, wait)                                                        \
  BUILTIN void name(cl_mem_fence_flags flags) { wait; }                            \
  BUILTIN void name(cl_mem_fence_flags flags, memory_scope scope) {                \
    bool wide = scope == memory_scope_device || scope == memory_scope_all_devices; \
    if (wide) fence(flags, scope);                                                 \
    wait;                                                                          \
    if (wide) fence(flags, scope);                                                 \
  }
BARRIER(work_group_barrier, __syncthreads())
BARRIER(sub_group_barrier, __nvvm_bar_warp_sync(~0u))
BUILTIN void barrier(cl_mem_fence_flags flags) { __syncthreads(); }

bool is_global(const void *) __asm__("llvm.nvvm.isspacep.global");
bool is_local(const void *) __asm__("llvm.nvvm.isspacep.shared");
bool is_private(const void *) __asm__("llvm.nvvm.isspacep.local");

// clang turns `to_global` and its kin into calls of these.
global void *__to_global(void *p) { return is_global(p) ? (global void *)p : 0; }
local void *__to_local(void *p) { return is_local(p) ? (local void *)p : 0; }
private void *__to_private(void *p) { return is_private(p) ? (private void *)p : 0; }

BUILTIN cl_mem_fence_flags get_fence(const void *p) { return is_local(p) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE; }
BUILTIN cl_mem_fence_flags get_fence(void *p) { return get_fence((const void *)p); }
