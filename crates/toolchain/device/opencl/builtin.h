// The macros that spell out a built-in function for every type, width and address space.
//
// A built-in is written once, for scalars; its vector forms apply that to each component.
#pragma once

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL FP_CONTRACT OFF

#define BUILTIN __attribute__((overloadable))
#define HELPER static inline __attribute__((overloadable, always_inline))

// Pastes after expanding, for names such as JOIN(UNSIGNED(T), 4).
#define JOIN(a, b) JOIN_EXPANDED(a, b)
#define JOIN_EXPANDED(a, b) a##b

// Each of these calls M once per item, with the item as the first argument.
#define EACH_SIGNED(M, ...) M(char, __VA_ARGS__) M(short, __VA_ARGS__) M(int, __VA_ARGS__) M(long, __VA_ARGS__)
#define EACH_UNSIGNED(M, ...) M(uchar, __VA_ARGS__) M(ushort, __VA_ARGS__) M(uint, __VA_ARGS__) M(ulong, __VA_ARGS__)
#define EACH_INTEGER(M, ...) EACH_SIGNED(M, __VA_ARGS__) EACH_UNSIGNED(M, __VA_ARGS__)
#define EACH_REAL(M, ...) M(half, __VA_ARGS__) M(float, __VA_ARGS__) M(double, __VA_ARGS__)
#define EACH_TYPE(M, ...) EACH_INTEGER(M, __VA_ARGS__) EACH_REAL(M, __VA_ARGS__)
#define EACH_VECTOR_WIDTH(M, ...) \
  M(2, __VA_ARGS__) M(3, __VA_ARGS__) M(4, __VA_ARGS__) M(8, __VA_ARGS__) M(16, __VA_ARGS__)
// The width of a scalar is empty.
#define EACH_WIDTH(M, ...) M(, __VA_ARGS__) EACH_VECTOR_WIDTH(M, __VA_ARGS__)
// Private and generic pointers give the same symbol, so `generic` also serves OpenCL C 1.2's private forms.
#define EACH_WRITABLE_SPACE(M, ...) M(global, __VA_ARGS__) M(local, __VA_ARGS__) M(generic, __VA_ARGS__)
#define EACH_SPACE(M, ...) EACH_WRITABLE_SPACE(M, __VA_ARGS__) M(constant, __VA_ARGS__)

#define UNROLLED_FOR(i, count) _Pragma("unroll") for (int i = 0; i < count; i++)

// The body of a function that returns N components of type R, each an expression of `i`.
#define COMPONENTS(R, N, component)             \
  {                                             \
    JOIN(R, N) result;                          \
    UNROLLED_FOR(i, N) result[i] = (component); \
    return result;                              \
  }

#define VECTOR_1(N, R, name, A) BUILTIN R##N name(A##N x) COMPONENTS(R, N, name(x[i]))
#define VECTOR_2(N, R, name, A, B) BUILTIN R##N name(A##N x, B##N y) COMPONENTS(R, N, name(x[i], y[i]))
#define VECTOR_3(N, R, name, A) BUILTIN R##N name(A##N x, A##N y, A##N z) COMPONENTS(R, N, name(x[i], y[i], z[i]))

// These define `R name(x, y, z)` at every width, from its value for scalars.
#define DEFINE_1(R, name, A, value)     \
  BUILTIN R name(A x) { return value; } \
  EACH_VECTOR_WIDTH(VECTOR_1, R, name, A)
#define DEFINE_2(R, name, A, B, value)       \
  BUILTIN R name(A x, B y) { return value; } \
  EACH_VECTOR_WIDTH(VECTOR_2, R, name, A, B)
#define DEFINE_3(R, name, A, value)               \
  BUILTIN R name(A x, A y, A z) { return value; } \
  EACH_VECTOR_WIDTH(VECTOR_3, R, name, A)

// The form of `name` that takes a vector and a scalar of type S.
#define WITH_SCALAR_SECOND(N, T, name, S) \
  BUILTIN T##N name(T##N x, S y) { return name(x, (S##N)y); }

// The bits of `value` as another type of the same size.
#define AS(T, value) __builtin_astype(value, T)

// Properties of the scalar types: the signed and the unsigned integer of the same size, and the range.
#define SIGNED(T) SIGNED_##T
#define SIGNED_char char
#define SIGNED_uchar char
#define SIGNED_short short
#define SIGNED_ushort short
#define SIGNED_half short
#define SIGNED_int int
#define SIGNED_uint int
#define SIGNED_float int
#define SIGNED_long long
#define SIGNED_ulong long
#define SIGNED_double long
#define UNSIGNED(T) JOIN(u, SIGNED(T))

#define BITS(T) (8 * (int)sizeof(T))
#define IS_SIGNED(T) ((T)-1 < 0)
#define INTEGER_MAX(T) ((T)(ULONG_MAX >> (64 - BITS(T) + IS_SIGNED(T))))
#define INTEGER_MIN(T) ((T)~INTEGER_MAX(T))

#define MIN(a, b) __builtin_elementwise_min(a, b)
#define MAX(a, b) __builtin_elementwise_max(a, b)
#define FMIN(a, b) __builtin_elementwise_minnum(a, b)
#define FMAX(a, b) __builtin_elementwise_maxnum(a, b)
#define FABS(x) __builtin_elementwise_abs(x)
#define COPYSIGN(x, y) __builtin_elementwise_copysign(x, y)
#define FMA(x, y, z) __builtin_elementwise_fma(x, y, z)
#define SQRT(x) __builtin_elementwise_sqrt(x)
#define FLOOR(x) __builtin_elementwise_floor(x)
#define RINT(x) __builtin_elementwise_rint(x)
