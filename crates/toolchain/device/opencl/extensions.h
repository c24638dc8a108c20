// What every program sees of the extensions that clang does not declare.
#pragma clang system_header

#define cl_khr_async_work_group_copy_fence 1
#define cl_khr_extended_async_copies 1

// clang defines these only from OpenCL C 2.0 on, though every version may have them.
#define cl_khr_extended_bit_ops 1
#define cl_khr_integer_dot_product 1
#define __opencl_c_integer_dot_product_input_4x8bit 1
#define __opencl_c_integer_dot_product_input_4x8bit_packed 1

void __attribute__((overloadable)) async_work_group_copy_fence(cl_mem_fence_flags);

#define __WARPLOOM_COPIES(to, from)                                                                              \
  event_t __attribute__((overloadable)) async_work_group_copy_2D2D(to void *, size_t, const from void *, size_t, \
      size_t, size_t, size_t, size_t, size_t, event_t);                                                          \
  event_t __attribute__((overloadable)) async_work_group_copy_3D3D(to void *, size_t, const from void *, size_t, \
      size_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t, event_t);
__WARPLOOM_COPIES(__local, __global)
__WARPLOOM_COPIES(__global, __local)
#undef __WARPLOOM_COPIES
