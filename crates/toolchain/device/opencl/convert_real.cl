// The conversions to the real type TYPE.
#include "rounding.h"

#define VECTOR_CONVERSION(N, To, From, mode) \
  BUILTIN To##N convert_##To##N##mode(From##N x) COMPONENTS(To, N, to_##To##mode(x[i]))

#define CONVERSION(mode, To, From)                                   \
  BUILTIN To convert_##To##mode(From x) { return to_##To##mode(x); } \
  EACH_VECTOR_WIDTH(VECTOR_CONVERSION, To, From, mode)

#define CONVERSIONS(From, To) EACH_ROUNDING(CONVERSION, To, From)
EACH_TYPE(CONVERSIONS, TYPE)
