// Copies from global to shared memory that a thread starts, and later waits for.
#ifndef _CUDA_PIPELINE_H_
#define _CUDA_PIPELINE_H_

#ifdef __CUDA__
// `__bytes` is 4, 8 or 16, and the last `__zeros` of them are cleared in place of being copied.
__WL_DEVICE void __pipeline_memcpy_async(void *__to, const void *__from, size_t __bytes, size_t __zeros = 0) {
#define __WL_COPY(size)                                                                                       \
  if (__bytes == size)                                                                                        \
    asm volatile("cp.async.ca.shared.global [%0], [%1], " #size ", %2;" ::"r"(unsigned(__cvta_generic_to_shared(__to))), \
                 "l"(__cvta_generic_to_global(__from)), "r"(unsigned(size - __zeros)) : "memory");
  __WL_COPY(4) else __WL_COPY(8) else __WL_COPY(16) else __trap();
#undef __WL_COPY
}

__WL_DEVICE void __pipeline_commit() { asm volatile("cp.async.commit_group;" ::: "memory"); }

// The instruction takes a constant, and waiting for more batches is always right.
__WL_DEVICE void __pipeline_wait_prior(size_t __pending) {
  if (__pending == 0) asm volatile("cp.async.wait_group 0;" ::: "memory");
  else if (__pending == 1) asm volatile("cp.async.wait_group 1;" ::: "memory");
  else asm volatile("cp.async.wait_group 2;" ::: "memory");
}
#endif

#endif
