// Geometric functions, and the dot products of integers.
#include "builtin.h"

#define EACH_GEOMETRIC_WIDTH(M, ...) M(, __VA_ARGS__) M(2, __VA_ARGS__) M(3, __VA_ARGS__) M(4, __VA_ARGS__)

#define PRODUCTS(T, ...)                                                       \
  BUILTIN T dot(T p, T q) { return p * q; }                                    \
  BUILTIN T dot(T##2 p, T##2 q) { return FMA(p.y, q.y, dot(p.x, q.x)); }       \
  BUILTIN T dot(T##3 p, T##3 q) { return FMA(p.z, q.z, dot(p.xy, q.xy)); }     \
  BUILTIN T dot(T##4 p, T##4 q) { return FMA(p.w, q.w, dot(p.xyz, q.xyz)); }   \
  BUILTIN T##3 cross(T##3 p, T##3 q) { return p.yzx * q.zxy - p.zxy * q.yzx; } \
  BUILTIN T##4 cross(T##4 p, T##4 q) { return (T##4)(cross(p.xyz, q.xyz), (T)0); }
EACH_REAL(PRODUCTS)

#define BYTE_PRODUCTS(R, P, Q, signs)                                                              \
  BUILTIN R dot(P p, Q q) { return p.x * q.x + p.y * q.y + p.z * q.z + p.w * q.w; }                \
  BUILTIN R dot_acc_sat(P p, Q q, R sum) { return __builtin_elementwise_add_sat(dot(p, q), sum); } \
  BUILTIN R dot_4x8packed_##signs##_##R(uint p, uint q) { return dot(AS(P, p), AS(Q, q)); }        \
  BUILTIN R dot_acc_sat_4x8packed_##signs##_##R(uint p, uint q, R sum) { return dot_acc_sat(AS(P, p), AS(Q, q), sum); }
BYTE_PRODUCTS(uint, uchar4, uchar4, uu)
BYTE_PRODUCTS(int, char4, char4, ss)
BYTE_PRODUCTS(int, uchar4, char4, us)
BYTE_PRODUCTS(int, char4, uchar4, su)

// A sum of squares may overflow or underflow although its root does not. Such a vector is scaled by a power of two.
#define IS_ORDINARY(square, T) __builtin_expect(square >= T##_LEAST_SQUARE && square < (T)INFINITY, 1)
#define float_LEAST_SQUARE 0x1p-100f
#define double_LEAST_SQUARE 0x1p-960
HELPER float rescue_factor(float square) { return square < 1 ? 0x1p100f : 0x1p-66f; }
HELPER double rescue_factor(double square) { return square < 1 ? 0x1p600 : 0x1p-514; }

#define LENGTHS(N, T)                                                \
  BUILTIN T length(T##N p) {                                         \
    T square = dot(p, p);                                            \
    if (IS_ORDINARY(square, T)) return SQRT(square);                 \
    T factor = rescue_factor(square);                                \
    return SQRT(dot(p * factor, p * factor)) / factor;               \
  }                                                                  \
  BUILTIN T distance(T##N p, T##N q) { return length(p - q); }       \
  BUILTIN T##N normalize(T##N p) {                                   \
    T square = dot(p, p);                                            \
    if (!IS_ORDINARY(square, T)) {                                   \
      p *= rescue_factor(square);                                    \
      if (dot(p, p) == (T)INFINITY)                                  \
        p = COPYSIGN(FABS(p) == (T)INFINITY ? (T##N)1 : (T##N)0, p); \
      square = dot(p, p) == 0 ? 1 : dot(p, p);                       \
    }                                                                \
    return p * (1 / SQRT(square));                                   \
  }
EACH_GEOMETRIC_WIDTH(LENGTHS, float)
EACH_GEOMETRIC_WIDTH(LENGTHS, double)

#define CONVERT(N, T, value) JOIN(CONVERT_, N)(T, value)
#define CONVERT_(T, value) (T)(value)
#define CONVERT_2(T, value) __builtin_convertvector(value, T##2)
#define CONVERT_3(T, value) __builtin_convertvector(value, T##3)
#define CONVERT_4(T, value) __builtin_convertvector(value, T##4)

#define HALF_LENGTHS(N, ...)                                                                                   \
  BUILTIN half length(half##N p) { return length(CONVERT(N, float, p)); }                                      \
  BUILTIN half distance(half##N p, half##N q) { return distance(CONVERT(N, float, p), CONVERT(N, float, q)); } \
  BUILTIN half##N normalize(half##N p) { return CONVERT(N, half, normalize(CONVERT(N, float, p))); }
EACH_GEOMETRIC_WIDTH(HALF_LENGTHS)

#define FAST_LENGTHS(N, ...)                                                         \
  BUILTIN float fast_length(float##N p) { return SQRT(dot(p, p)); }                  \
  BUILTIN float fast_distance(float##N p, float##N q) { return fast_length(p - q); } \
  BUILTIN float##N fast_normalize(float##N p) {                                      \
    float square = dot(p, p);                                                        \
    return p * (square == 0 ? 1 : __nvvm_rsqrt_approx_f(square));                    \
  }
EACH_GEOMETRIC_WIDTH(FAST_LENGTHS)
