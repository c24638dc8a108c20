/* make_float4 and its kin. */
#ifndef __VECTOR_FUNCTIONS_H__
#define __VECTOR_FUNCTIONS_H__

#include "vector_types.h"

#define __WL_MAKE(V, parameters, ...)      \
  __WL_HOST_DEVICE V make_##V parameters { \
    V __made = {__VA_ARGS__};              \
    return __made;                         \
  }
#define __WL_MAKERS(name, T)                               \
  __WL_MAKE(name##1, (T __x), __x)                         \
  __WL_MAKE(name##2, (T __x, T __y), __x, __y)             \
  __WL_MAKE(name##3, (T __x, T __y, T __z), __x, __y, __z) \
  __WL_MAKE(name##4, (T __x, T __y, T __z, T __w), __x, __y, __z, __w)
__WL_VECTOR_FAMILIES(__WL_MAKERS)
#undef __WL_MAKERS
#undef __WL_MAKE

#endif
