// The vocabulary of code that serves both precisions. PICK(float's, double's) chooses between them.
#pragma once

#define PASTE_(a, b) a##b
#define PASTE(a, b) PASTE_(a, b)
// `name` for double, and `name` with an f after it for float.
#define F(name) PASTE(name, PICK(f, ))

#define real PICK(float, double)
#define ureal PICK(unsigned, unsigned long long)
#define R(x) ((real)(x))
#define IS_DOUBLE PICK(0, 1)

#define MANTISSA_BITS PICK(23, 52)
#define BIAS PICK(127, 1023)
#define MANTISSA_MASK (((ureal)1 << MANTISSA_BITS) - 1)
#define SIGN_SHIFT PICK(31, 63)
#define EPSILON PICK(0x1p-23f, 0x1p-52)
#define MIN_NORMAL PICK(0x1p-126f, 0x1p-1022)
#define INF R(__builtin_inf())
#define NAN R(__builtin_nan(""))
#define INT_MAX __INT_MAX__
#define INT_MIN (-INT_MAX - 1)
// Adding this rounds a small number to an integer, and leaves that integer in the sum's low bits.
#define ROUNDER (R(1.5) / EPSILON)

#define INLINE __attribute__((always_inline))
#define OUT_OF_LINE __attribute__((noinline))
#define HELPER static inline __attribute__((always_inline, overloadable))
#define RARE_HELPER static __attribute__((noinline, overloadable))
#define RARELY(condition) __builtin_expect(!!(condition), 0)

#define copysign F(__builtin_copysign)
#define fabs F(__builtin_fabs)
#define floor F(__builtin_floor)
#define fma F(__builtin_fma)
#define fmax F(__builtin_fmax)
#define fmin F(__builtin_fmin)
#define rint F(__builtin_rint)
#define sqrt F(__builtin_sqrt)
#define trunc F(__builtin_trunc)
#define isnan __builtin_isnan
#define signbit __builtin_signbit
#define to_bits(x) __builtin_bit_cast(ureal, R(x))
#define from_bits(x) __builtin_bit_cast(real, (ureal)(x))

// Horner's rule. It unrolls, so the coefficients become immediates and nothing is loaded.
#define polynomial(coefficients, x)                               \
  ({                                                              \
    enum { degree_ = sizeof F(coefficients) / sizeof(real) - 1 }; \
    real x_ = (x), sum_ = F(coefficients)[degree_];               \
    _Pragma("unroll") for (int i_ = degree_ - 1; i_ >= 0; i_--)   \
      sum_ = fma(sum_, x_, F(coefficients)[i_]);                  \
    sum_;                                                         \
  })

// The unevaluated sum hi + lo, which has up to twice the precision of one number.
typedef struct { float hi, lo; } FloatPair;
typedef struct { double hi, lo; } DoublePair;
#define Pair PICK(FloatPair, DoublePair)

// A constant given as two doubles, as a pair in the current precision.
#define CONSTANT(high, low) ((Pair){R(high), R((high) - (double)R(high) + (low))})
#define PI CONSTANT(0x1.921fb54442d18p+1, 0x1.1a62633145c07p-53)
#define LN2 CONSTANT(0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56)
#define LN10 CONSTANT(0x1.26bb1bbb55516p+1, -0x1.f48ad494ea3e9p-53)
#define LOG2_E CONSTANT(0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56)
#define LOG10_E CONSTANT(0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57)
#define LOG10_2 CONSTANT(0x1.34413509f79ffp-2, -0x1.9dc1da994fd21p-59)
#define THIRD CONSTANT(0x1.5555555555555p-2, 0x1.5555555555555p-56)
#define SQRT_HALF R(0.70710678118654752440)
#define SQRT_PI R(1.77245385090551602730)
#define TWO_OVER_PI R(0.63661977236758134308)
// log(2), split so that the head times any exponent is exact.
#define LN2_HEAD PICK(0x1.62e4p-1f, 0x1.62e42fefa38p-1)
#define LN2_TAIL PICK(0x1.7f7d1cp-20f, 0x1.ef35793c7673p-45)
