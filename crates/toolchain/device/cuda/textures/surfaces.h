// The functions that read and write surfaces. `x` counts bytes, and values are not converted.
#pragma once

#include "sampling.h"

// The nearest place for a value inside the surface, and whether it is to be used.
template <class T> struct __wl_cell {
  T *__at;
  bool __is_used;

  __device__ __forceinline__ __attribute__((nodebug))
  __wl_cell(cudaSurfaceObject_t __surface, int __x, int __y, int __z, cudaSurfaceBoundaryMode __mode) {
    const __wl_image &__image = __wl_image_of(__surface);
    const int __near_x = __wl_nearest_inside(__x, __image.__size[0] * __image.__stride[0] - sizeof(T) + 1);
    const int __near_y = __wl_nearest_inside(__y, __image.__size[1]),
              __near_z = __wl_nearest_inside(__z, __image.__size[2]);
    __at = (T *)(__wl_global(__image.__texels) +
                 (__near_x + __near_y * __image.__stride[1] + __near_z * __image.__stride[2]));
    __is_used = (__mode == cudaBoundaryModeClamp) | ((__near_x == __x) & (__near_y == __y) & (__near_z == __z));
    if (__mode == cudaBoundaryModeTrap && !__is_used) __builtin_trap();
  }
};

template <class T>
__WL_DEVICE T __wl_read_cell(cudaSurfaceObject_t __surface, int __x, int __y, int __z, cudaSurfaceBoundaryMode __mode) {
  const __wl_cell<T> __cell(__surface, __x, __y, __z, __mode);
  return __cell.__is_used ? *__cell.__at : T();
}

#define __WL_BOUNDARY cudaSurfaceBoundaryMode __mode = cudaBoundaryModeTrap
#define __WL_SURFACE_FUNCTIONS(name, y, z, ...)                                                            \
  template <class T> __WL_DEVICE T name##read(cudaSurfaceObject_t __surface, __VA_ARGS__, __WL_BOUNDARY) { \
    return __wl_read_cell<T>(__surface, __x, y, z, __mode);                                                \
  }                                                                                                        \
  template <class T>                                                                                       \
  __WL_DEVICE void name##read(T *__value, cudaSurfaceObject_t __surface, __VA_ARGS__, __WL_BOUNDARY) {     \
    *__value = __wl_read_cell<T>(__surface, __x, y, z, __mode);                                            \
  }                                                                                                        \
  template <class T>                                                                                       \
  __WL_DEVICE void name##write(T __value, cudaSurfaceObject_t __surface, __VA_ARGS__, __WL_BOUNDARY) {     \
    const __wl_cell<T> __cell(__surface, __x, y, z, __mode);                                               \
    if (__cell.__is_used) *__cell.__at = __value;                                                          \
  }
__WL_SURFACE_FUNCTIONS(surf1D, 0, 0, int __x)
__WL_SURFACE_FUNCTIONS(surf2D, __y, 0, int __x, int __y)
__WL_SURFACE_FUNCTIONS(surf3D, __y, __z, int __x, int __y, int __z)
__WL_SURFACE_FUNCTIONS(surf1DLayered, 0, __layer, int __x, int __layer)
__WL_SURFACE_FUNCTIONS(surf2DLayered, __y, __layer, int __x, int __y, int __layer)
__WL_SURFACE_FUNCTIONS(surfCubemap, __y, __face, int __x, int __y, int __face)
__WL_SURFACE_FUNCTIONS(surfCubemapLayered, __y, __face, int __x, int __y, int __face)
#undef __WL_SURFACE_FUNCTIONS
#undef __WL_BOUNDARY
