// The part of the C library that kernels may call. The device supplies the extern functions.
#pragma once

extern "C" {
__device__ int printf(const char *, ...);
__device__ void *malloc(__SIZE_TYPE__) noexcept __attribute__((malloc));
__device__ void free(void *) noexcept;
__device__ void __assertfail(const char *__text, const char *__file, unsigned __line, const char *__function,
                             __SIZE_TYPE__ __character_size);

#ifdef __CUDA_ARCH__
// The tables of abstract classes point here.
__device__ __attribute__((weak)) void __cxa_pure_virtual() { __builtin_trap(); }
#endif
}

// The C library's `assert` calls this.
__WL_DEVICE void __assert_fail(const char *__text, const char *__file, unsigned __line, const char *__function) {
  __assertfail(__text, __file, __line, __function, sizeof(char));
}

__WL_DEVICE void *memcpy(void *__to, const void *__from, __SIZE_TYPE__ __bytes) {
  return __builtin_memcpy(__to, __from, __bytes);
}
__WL_DEVICE void *memset(void *__to, int __value, __SIZE_TYPE__ __bytes) {
  return __builtin_memset(__to, __value, __bytes);
}

__WL_DEVICE long long clock64() { return __nvvm_read_ptx_sreg_clock64(); }
__WL_DEVICE long clock() { return clock64(); }
