// The conversions to the integer type TYPE.
#include "rounding.h"

#define LEAST INTEGER_MIN(TYPE)
#define GREATEST INTEGER_MAX(TYPE)

#define SATURATE_INTEGER(From, ...)                                             \
  HELPER TYPE saturate(From x) {                                                \
    if ((ulong)INTEGER_MAX(From) > (ulong)GREATEST) x = MIN(x, (From)GREATEST); \
    if ((long)INTEGER_MIN(From) < (long)LEAST) x = MAX(x, (From)LEAST);         \
    return x;                                                                   \
  }
EACH_INTEGER(SATURATE_INTEGER)

// Where the greatest value is not exact as a real, it rounds up, to the first value that is out of range.
#define SATURATE_REAL(From)                                                                  \
  HELPER TYPE saturate(From x) {                                                             \
    return x >= (From)GREATEST ? GREATEST : x <= (From)LEAST ? LEAST : x != x ? 0 : (TYPE)x; \
  }
SATURATE_REAL(float)
SATURATE_REAL(double)
HELPER TYPE saturate(half x) { return saturate((float)x); }

#define UNCHANGED(x) x
#define ROUND_INTEGER(mode) UNCHANGED
// The cast that follows rounds toward zero.
#define ROUND_REAL(mode) ROUND##mode
#define ROUND UNCHANGED
#define ROUND_rtz UNCHANGED
#define ROUND_rte RINT
#define ROUND_rtp __builtin_elementwise_ceil
#define ROUND_rtn FLOOR

#define VECTOR_CONVERSION(N, To, From, suffix) \
  BUILTIN To##N convert_##To##N##suffix(From##N x) COMPONENTS(To, N, convert_##To##suffix(x[i]))

#define CONVERSION(mode, To, From, rounding)                                          \
  BUILTIN To convert_##To##mode(From x) { return (To)rounding(mode)(x); }             \
  BUILTIN To convert_##To##_sat##mode(From x) { return saturate(rounding(mode)(x)); } \
  EACH_VECTOR_WIDTH(VECTOR_CONVERSION, To, From, mode)                                \
  EACH_VECTOR_WIDTH(VECTOR_CONVERSION, To, From, _sat##mode)

#define CONVERSIONS(From, To, rounding) EACH_ROUNDING(CONVERSION, To, From, rounding)
EACH_INTEGER(CONVERSIONS, TYPE, ROUND_INTEGER)
EACH_REAL(CONVERSIONS, TYPE, ROUND_REAL)
