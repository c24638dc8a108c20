// The functions that read textures.
#pragma once

#include "sampling.h"

template <class T> __WL_DEVICE T tex1Dfetch(cudaTextureObject_t __texture, int __x) {
  const __wl_image &__image = __wl_image_of(__texture);
  const bool __inside = (unsigned)__x < (unsigned)__image.__size[0];
  return __wl_texel_at<T>(__image, __inside ? __x * __image.__stride[0] : 0, __inside).__whole;
}

template <class T> __WL_DEVICE T tex1DLayered(cudaTextureObject_t __texture, float __x, int __layer) {
  return __wl_sample<T, 1>(__texture, {__x}, __layer);
}

template <class T> __WL_DEVICE T tex2DLayered(cudaTextureObject_t __texture, float __x, float __y, int __layer) {
  return __wl_sample<T, 2>(__texture, {__x, __y}, __layer);
}

template <class T> __WL_DEVICE T tex1D(cudaTextureObject_t __texture, float __x) {
  return tex1DLayered<T>(__texture, __x, 0);
}

template <class T> __WL_DEVICE T tex2D(cudaTextureObject_t __texture, float __x, float __y) {
  return tex2DLayered<T>(__texture, __x, __y, 0);
}

template <class T> __WL_DEVICE T tex3D(cudaTextureObject_t __texture, float __x, float __y, float __z) {
  return __wl_sample<T, 3>(__texture, {__x, __y, __z}, 0);
}

// The longest component of the direction picks the face, and the others a place on it.
template <class T>
__WL_DEVICE T texCubemapLayered(cudaTextureObject_t __texture, float __x, float __y, float __z, int __layer) {
  const float __length =
      __builtin_fmaxf(__builtin_fabsf(__x), __builtin_fmaxf(__builtin_fabsf(__y), __builtin_fabsf(__z)));
  const int __axis = __builtin_fabsf(__z) == __length ? 2 : __builtin_fabsf(__y) == __length;
  const float __sign = (__axis == 0 ? __x : __axis == 1 ? __y : __z) < 0 ? -1 : 1;
  const float __s = __axis == 0 ? -__sign * __z : __axis == 1 ? __x : __sign * __x;
  const float __t = __axis == 1 ? __sign * __z : -__y;
  return tex2DLayered<T>(__texture, (__s / __length + 1) / 2, (__t / __length + 1) / 2,
                         6 * __layer + 2 * __axis + (__sign < 0));
}

template <class T> __WL_DEVICE T texCubemap(cudaTextureObject_t __texture, float __x, float __y, float __z) {
  return texCubemapLayered<T>(__texture, __x, __y, __z, 0);
}

// One channel of each of the four texels that a filter would mix, anticlockwise from the one at (0, 1).
template <class T> __WL_DEVICE T tex2Dgather(cudaTextureObject_t __texture, float __x, float __y, int __channel = 0) {
  const __wl_image &__image = __wl_image_of(__texture);
  const __wl_place<2> __place = __wl_locate<2>(__image, {__x, __y}, 0, 0.5f);
  __wl_channels<T> __four;
#pragma unroll
  for (int __i = 0; __i < 4; __i++)
    __four.__each[__i] = __wl_corner<T>(__image, __place, __i < 2 ? __i + 2 : 3 - __i).__each[__channel & 3];
  return __four.__whole;
}

#define __WL_LIST(...) __VA_ARGS__
#define __WL_LOD(name, parameters, place)                                                                       \
  template <class T> __WL_DEVICE T name##Lod(cudaTextureObject_t __texture, __WL_LIST parameters, float __level) { \
    const auto __sample = [=](cudaTextureObject_t __one) __attribute__((always_inline, nodebug)) {              \
      return name<T>(__one, __WL_LIST place);                                                                   \
    };                                                                                                          \
    return __wl_sample_level<T>(__texture, __level, __sample);                                                  \
  }
// The last arguments are the three components of a gradient `__d`.
#define __WL_GRAD(name, parameters, place, Step, ...)                                                      \
  __WL_LOD(name, parameters, place)                                                                        \
  template <class T>                                                                                       \
  __WL_DEVICE T name##Grad(cudaTextureObject_t __texture, __WL_LIST parameters, Step __across, Step __down) { \
    const auto __axes = [](Step __d) { return float3{__VA_ARGS__}; };                                      \
    return name##Lod<T>(__texture, __WL_LIST place, __wl_level_of(__texture, __axes(__across), __axes(__down))); \
  }
__WL_GRAD(tex1D, (float __x), (__x), float, __d, 0, 0)
__WL_GRAD(tex2D, (float __x, float __y), (__x, __y), float2, __d.x, __d.y, 0)
__WL_GRAD(tex3D, (float __x, float __y, float __z), (__x, __y, __z), float4, __d.x, __d.y, __d.z)
__WL_GRAD(tex1DLayered, (float __x, int __layer), (__x, __layer), float, __d, 0, 0)
__WL_GRAD(tex2DLayered, (float __x, float __y, int __layer), (__x, __y, __layer), float2, __d.x, __d.y, 0)
__WL_LOD(texCubemap, (float __x, float __y, float __z), (__x, __y, __z))
__WL_LOD(texCubemapLayered, (float __x, float __y, float __z, int __layer), (__x, __y, __z, __layer))
#undef __WL_GRAD
#undef __WL_LOD
#undef __WL_LIST

template <class T, cudaTextureReadMode> struct __wl_read_as { typedef T __type; };
template <class T> struct __wl_read_as<T, cudaReadModeNormalizedFloat> {
  typedef typename __wl_texel<T>::normalized __type;
};

// Each function also gives its result through a pointer, and also takes a reference.
#define __WL_OTHER_FORMS(name)                                                                                  \
  template <class T, class... At> __WL_DEVICE void name(T *__result, cudaTextureObject_t __texture, At... __at) { \
    *__result = name<T>(__texture, __at...);                                                                    \
  }                                                                                                             \
  template <class T, int shape, cudaTextureReadMode mode, class... At>                                          \
  __WL_DEVICE typename __wl_read_as<T, mode>::__type name(const texture<T, shape, mode> &__texture, At... __at) { \
    return name<typename __wl_read_as<T, mode>::__type>(*(const cudaTextureObject_t *)&__texture, __at...);     \
  }
#define __WL_WITH_LOD(name) __WL_OTHER_FORMS(name) __WL_OTHER_FORMS(name##Lod)
#define __WL_WITH_GRAD(name) __WL_WITH_LOD(name) __WL_OTHER_FORMS(name##Grad)
__WL_OTHER_FORMS(tex1Dfetch) __WL_WITH_LOD(texCubemap) __WL_WITH_LOD(texCubemapLayered)
__WL_WITH_GRAD(tex1D) __WL_WITH_GRAD(tex2D) __WL_WITH_GRAD(tex3D) __WL_WITH_GRAD(tex1DLayered) __WL_WITH_GRAD(tex2DLayered)
#undef __WL_WITH_GRAD
#undef __WL_WITH_LOD
#undef __WL_OTHER_FORMS
