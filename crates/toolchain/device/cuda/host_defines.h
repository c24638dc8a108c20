/* CUDA's keywords. Where the language is plain C or C++, those that place code or data mean nothing. */
#ifndef __HOST_DEFINES_H__
#define __HOST_DEFINES_H__

#ifdef __CUDA__
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
/* clang has no managed variables for CUDA. Warploom finds them by this section. */
#define __managed__ __attribute__((device, section("wl_managed")))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
/* `nodebug` gives the line of the user's call to the instructions of an intrinsic. */
#define __WL_DEVICE static __inline__ __attribute__((device, always_inline, nodebug))
#define __WL_HOST_DEVICE __WL_DEVICE __attribute__((host))
#else
#define __host__
#define __device__
#define __global__
#define __shared__
#define __constant__
#define __managed__
#define __launch_bounds__(...)
#define __WL_HOST_DEVICE static __inline__
#endif

/* The compiler puts this before a function that calls host code, and that device code does not call. */
#ifdef __CUDA_ARCH__
#define __WL_INLINE_FOR_DEVICE inline
#else
#define __WL_INLINE_FOR_DEVICE
#endif

#define __forceinline__ __inline__ __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)

/* Hints that change no result. */
#define __grid_constant__
#define __inline_hint__
#define __maxnreg__(registers)
#define __device_builtin__
#define __cudart_builtin__

/* Calling conventions, which only Windows needs. */
#define CUDARTAPI
#define CUDART_CB

#endif
