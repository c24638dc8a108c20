// Conversions to a real type under each rounding mode: `to_float_rtz(x)`. An empty mode rounds to nearest.
#pragma once
#include "builtin.h"

#define EACH_ROUNDING(M, ...) \
  M(, __VA_ARGS__) M(_rte, __VA_ARGS__) M(_rtz, __VA_ARGS__) M(_rtp, __VA_ARGS__) M(_rtn, __VA_ARGS__)

// A type's name in PTX, the constraint for its registers, and a type that inline assembly accepts for it.
#define PTX_int "s32", "r", int
#define PTX_uint "u32", "r", uint
#define PTX_long "s64", "l", long
#define PTX_ulong "u64", "l", ulong
#define PTX_half "f16", "h", ushort
#define PTX_float "f32", "f", float
#define PTX_double "f64", "d", double

#define CVT(name, To, From, mode, ...) CVT_EXPANDED(name, To, From, mode, __VA_ARGS__)
#define CVT_EXPANDED(name, To, From, mode, to, to_constraint, ToBits, from, from_constraint, FromBits) \
  HELPER To name(From x) {                                                                             \
    ToBits bits;                                                                                       \
    __asm__("cvt." mode "." to "." from " %0, %1;" : "=" to_constraint(bits) : from_constraint(x));    \
    return AS(To, bits);                                                                               \
  }

#define INEXACT(From, To)                                  \
  HELPER To to_##To(From x) { return x; }                  \
  HELPER To to_##To##_rte(From x) { return x; }            \
  CVT(to_##To##_rtz, To, From, "rz", PTX_##To, PTX_##From) \
  CVT(to_##To##_rtp, To, From, "rp", PTX_##To, PTX_##From) \
  CVT(to_##To##_rtn, To, From, "rm", PTX_##To, PTX_##From)

#define EXACT_IN_MODE(mode, From, To) HELPER To to_##To##mode(From x) { return x; }
#define EXACT(From, To) EACH_ROUNDING(EXACT_IN_MODE, From, To)

// Integers narrower than `int` are promoted to it.
INEXACT(int, half) INEXACT(uint, half) INEXACT(long, half) INEXACT(ulong, half)
EXACT(half, half) INEXACT(float, half) INEXACT(double, half)

INEXACT(int, float) INEXACT(uint, float) INEXACT(long, float) INEXACT(ulong, float)
EXACT(half, float) EXACT(float, float) INEXACT(double, float)

EXACT(int, double) EXACT(uint, double) INEXACT(long, double) INEXACT(ulong, double)
EXACT(half, double) EXACT(float, double) EXACT(double, double)
