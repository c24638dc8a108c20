// Textures are sampled in software. An object is the address of a descriptor, and the branches here depend on the
// descriptor alone, so the lanes of a warp stay together unless they choose different levels of detail.
#pragma once

// `Descriptor` in the library has the same layout.
struct __wl_image {
  char *__texels;
  // Layers and the faces of a cube lie along the third axis.
  int __size[3];
  unsigned __stride[3];
  int __channels, __channel_bytes, __kind;
  // Turns a channel into a number from -1 to 1.
  float __largest;
  int __address_mode[3], __is_linear, __is_normalized;
  float __border[4];
  // The descriptors of further levels of detail follow.
  int __last_level, __mixes_levels;
  float __level_bias, __level_limits[2];
};

template <class T> __WL_DEVICE T *__wl_global(T *__pointer) {
  __builtin_assume(__nvvm_isspacep_global(__pointer));
  return __pointer;
}

__WL_DEVICE const __wl_image &__wl_image_of(unsigned long long __object) {
  return *__wl_global((const __wl_image *)__object);
}

__WL_DEVICE int __wl_nearest_inside(int __index, int __size) {
  return __builtin_elementwise_max(0, __builtin_elementwise_min(__index, __size - 1));
}

template <class T> union __wl_channels {
  typedef typename __wl_texel<T>::channel __type;
  enum { __count = __wl_texel<T>::channels };
  static_assert(__count > 0, "a texel has 1, 2 or 4 channels of float, or of an integer type of up to 32 bits");
  T __whole;
  __type __each[__count];
};

template <class Narrow, class Signed, class Channel>
__WL_DEVICE Channel __wl_widen(const __wl_image &__image, const char *__at, Channel) {
  const Narrow __bits = *(const Narrow *)__at;
  return __image.__kind == cudaChannelFormatKindSigned ? (Signed)__bits : __bits;
}

template <class Narrow, class Signed> __WL_DEVICE float __wl_widen(const __wl_image &__image, const char *__at, float) {
  const int __value = __wl_widen<Narrow, Signed>(__image, __at, 0);
  if (sizeof(Narrow) == 1 || __image.__kind != cudaChannelFormatKindFloat)
    return __builtin_fmaxf(__value / __image.__largest, -1);
  float __half;
  asm("cvt.f32.f16 %0, %1;" : "=f"(__half) : "h"((unsigned short)__value));
  return __half;
}

// The texel at an offset, or the border's colour. A channel that the format lacks is zero.
template <class T>
__WL_DEVICE __wl_channels<T> __wl_texel_at(const __wl_image &__image, unsigned __offset, bool __inside) {
  typedef typename __wl_channels<T>::__type __type;
  __wl_channels<T> __texel;
  const char *__at = __wl_global(__image.__texels) + __offset;
#pragma unroll
  for (int __c = 0; __c < __texel.__count; __c++) {
    __type __value = 0;
    if (__c == 0 || __c < __image.__channels) {
      if (sizeof(__type) == 4 && __image.__channel_bytes == 4) __value = ((const __type *)__at)[__c];
      else if (__image.__channel_bytes == 1)
        __value = __wl_widen<unsigned char, signed char>(__image, __at + __c, __value);
      else __value = __wl_widen<unsigned short, short>(__image, __at + __c * __image.__channel_bytes, __value);
    }
    const __type __border = (__type)__image.__border[__c];
    __texel.__each[__c] = __inside ? __value : __border;
  }
  return __texel;
}

// A coordinate in texels, within one period of a texture that repeats.
__WL_DEVICE float __wl_unnormalize(const __wl_image &__image, int __axis, float __at) {
  if (!__image.__is_normalized) return __at;
  const float __period = __builtin_floorf(__at), __within = __at - __period;
  const bool __is_odd = __period != 2 * __builtin_floorf(__period / 2);
  const int __mode = __image.__address_mode[__axis];
  const float __repeated = __mode == cudaAddressModeMirror && __is_odd ? 1 - __within : __within;
  return (__mode == cudaAddressModeWrap || __mode == cudaAddressModeMirror ? __repeated : __at) *
         __image.__size[__axis];
}

// A place among the texels of one layer, whose first `axes` coordinates are sampled.
template <int axes> struct __wl_place {
  int __index[axes];
  float __weight[axes];
  unsigned __layer_offset;
};

// `shift` is 0 for the nearest texel, and a half for the first of those that a filter mixes.
template <int axes>
__WL_DEVICE __wl_place<axes> __wl_locate(const __wl_image &__image, const float (&__at)[axes], int __layer,
                                         float __shift) {
  __wl_place<axes> __place;
  __place.__layer_offset = __wl_nearest_inside(__layer, __image.__size[2]) * __image.__stride[2];
#pragma unroll
  for (int __a = 0; __a < axes; __a++) {
    const float __shifted = __wl_unnormalize(__image, __a, __at[__a]) - __shift;
    const float __near = __builtin_fminf(__builtin_fmaxf(__shifted, -1), __image.__size[__a]);
    const float __first = __builtin_floorf(__near);
    __place.__index[__a] = (int)__first;
    // A GPU's weights have 8 fractional bits.
    __place.__weight[__a] = __builtin_rintf((__near - __first) * 256) / 256;
  }
  return __place;
}

// Each bit of `corner` steps along one axis.
template <class T, int axes>
__WL_DEVICE __wl_channels<T> __wl_corner(const __wl_image &__image, const __wl_place<axes> &__place, int __corner) {
  unsigned __offset = __place.__layer_offset;
  bool __inside = true;
#pragma unroll
  for (int __a = 0; __a < axes; __a++) {
    const int __index = __place.__index[__a] + (__corner >> __a & 1), __size = __image.__size[__a];
    const int __mode = __image.__address_mode[__a], __clamped = __wl_nearest_inside(__index, __size);
    const bool __is_beyond = __index != __clamped;
    __inside &= !(__is_beyond & (__mode == cudaAddressModeBorder));
    __offset +=
        (__is_beyond & (__mode == cudaAddressModeWrap) ? __size - 1 - __clamped : __clamped) * __image.__stride[__a];
  }
  return __wl_texel_at<T>(__image, __offset, __inside);
}

template <class T, int axes> __WL_DEVICE T __wl_filter(const __wl_image &__image, const __wl_place<axes> &__place) {
  __wl_channels<T> __sum = {};
#pragma nounroll
  for (int __corner = 0; __corner < 1 << axes; __corner++) {
    float __weight = 1;
#pragma unroll
    for (int __a = 0; __a < axes; __a++)
      __weight *= __corner >> __a & 1 ? __place.__weight[__a] : 1 - __place.__weight[__a];
    const __wl_channels<T> __texel = __wl_corner<T>(__image, __place, __corner);
#pragma unroll
    for (int __c = 0; __c < __sum.__count; __c++)
      __sum.__each[__c] += __weight == 0 ? 0 : __weight * __texel.__each[__c];
  }
  return __sum.__whole;
}

template <class T, int axes>
__WL_DEVICE T __wl_sample(cudaTextureObject_t __texture, const float (&__at)[axes], int __layer) {
  const __wl_image &__image = __wl_image_of(__texture);
  if (int(__wl_texel<T>::kind) == cudaChannelFormatKindFloat && __image.__is_linear)
    return __wl_filter<T>(__image, __wl_locate(__image, __at, __layer, 0.5f));
  return __wl_corner<T>(__image, __wl_locate(__image, __at, __layer, 0), 0).__whole;
}

// `sample` reads the texture that it is given, which is one level of detail.
template <class T, class Sample>
__WL_DEVICE T __wl_sample_level(cudaTextureObject_t __texture, float __level, Sample __sample) {
  const __wl_image &__image = __wl_image_of(__texture);
  __level = __builtin_fmaxf(__level + __image.__level_bias, __image.__level_limits[0]);
  __level = __builtin_fminf(__builtin_fminf(__level, __image.__level_limits[1]), __image.__last_level);
  __level = __builtin_fmaxf(__level, 0);
  const bool __mixes = int(__wl_texel<T>::kind) == cudaChannelFormatKindFloat && __image.__mixes_levels;
  const int __first = int(__mixes ? __level : __level + 0.5f);
  __wl_channels<T> __texel = {__sample(__texture + __first * sizeof __image)};
  const float __weight = __builtin_rintf((__level - __first) * 256) / 256;
  if (__mixes && __weight > 0) {
    const __wl_channels<T> __next = {__sample(__texture + (__first + 1) * sizeof __image)};
#pragma unroll
    for (int __c = 0; __c < __texel.__count; __c++)
      __texel.__each[__c] += __weight * (__next.__each[__c] - __texel.__each[__c]);
  }
  return __texel.__whole;
}

// The level at which the longer of two steps spans one texel.
__WL_DEVICE float __wl_level_of(cudaTextureObject_t __texture, float3 __across, float3 __down) {
  const int *__size = __wl_image_of(__texture).__size;
  const auto __length = [=](float3 __step) {
    return norm3df(__step.x * __size[0], __step.y * __size[1], __step.z * __size[2]);
  };
  return log2f(__builtin_fmaxf(__length(__across), __length(__down)));
}
