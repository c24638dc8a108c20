/* The vector types, with the sizes and alignments that CUDA documents, and dim3. */
#ifndef __VECTOR_TYPES_H__
#define __VECTOR_TYPES_H__

#include "host_defines.h"

/* Calls `each` with the name of every family of vectors and the type of its elements. */
#define __WL_VECTOR_FAMILIES(each)                              \
  each(char, signed char) each(uchar, unsigned char)            \
  each(short, short) each(ushort, unsigned short)               \
  each(int, int) each(uint, unsigned int)                       \
  each(long, long) each(ulong, unsigned long)                   \
  each(longlong, long long) each(ulonglong, unsigned long long) \
  each(float, float) each(double, double)

#define __WL_VECTOR_TYPES(name, T)                                                           \
  typedef struct name##1 { T x; } name##1;                                                   \
  typedef struct __align__(2 * sizeof(T)) name##2 { T x, y; } name##2;                       \
  typedef struct name##3 { T x, y, z; } name##3;                                             \
  typedef struct __align__(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; } name##4;
__WL_VECTOR_FAMILIES(__WL_VECTOR_TYPES)
#undef __WL_VECTOR_TYPES

typedef struct dim3 {
  unsigned int x, y, z;
#if defined(__cplusplus) && __cplusplus >= 201103L
  __host__ __device__ constexpr dim3(unsigned int __x = 1, unsigned int __y = 1, unsigned int __z = 1)
      : x(__x), y(__y), z(__z) {}
  __host__ __device__ constexpr dim3(uint3 __v) : x(__v.x), y(__v.y), z(__v.z) {}
  __host__ __device__ constexpr operator uint3() const { return uint3{x, y, z}; }
#endif
} dim3;

#endif
