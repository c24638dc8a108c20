/* threadIdx, blockIdx, blockDim, gridDim and warpSize. */
#ifndef __DEVICE_LAUNCH_PARAMETERS_H__
#define __DEVICE_LAUNCH_PARAMETERS_H__

#include "vector_types.h"

#ifdef __CUDA__

/* These cannot be macros, since host code names its own variables blockDim and gridDim.
   Each is an empty object whose members read a special register. */
#define __WL_AXIS(special, axis)                                                               \
  __WL_DEVICE unsigned int __read_##axis() { return __nvvm_read_ptx_sreg_##special##_##axis(); } \
  __declspec(property(get = __read_##axis)) unsigned int axis;
#define __WL_CONVERSION(T) \
  __attribute__((device, always_inline, nodebug)) operator T() const { return T{x, y, z}; }
#define __WL_BUILT_IN(name, special)                                  \
  struct __warploom_##name {                                          \
    __WL_AXIS(special, x) __WL_AXIS(special, y) __WL_AXIS(special, z) \
    __WL_CONVERSION(uint3) __WL_CONVERSION(dim3)                      \
  };                                                                  \
  constexpr __warploom_##name name = {};
__WL_BUILT_IN(threadIdx, tid)
__WL_BUILT_IN(blockIdx, ctaid)
__WL_BUILT_IN(blockDim, ntid)
__WL_BUILT_IN(gridDim, nctaid)
#undef __WL_BUILT_IN
#undef __WL_CONVERSION
#undef __WL_AXIS

constexpr int warpSize = 32;

#endif
#endif
