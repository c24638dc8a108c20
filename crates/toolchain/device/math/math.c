// The maths library's one translation unit. docs/maths.md gives its error bounds.
//
// Most functions are written once, for the type `real`, and compiled for double and for float.
// Every fused multiply-add is spelt out, so the results are the same on each device.
#pragma clang fp contract(off)

#include "math.h"
#include "real.h"

#include "coefficients/elementary.h"
#include "coefficients/special.h"

#define PICK(narrow, wide) wide
#include "functions/generic.c"
// The float forms of these round the double result.
#include "functions/bessel.c"
#include "functions/gamma.c"
#include "functions/inverse_erf.c"
#undef PICK

#define PICK(narrow, wide) narrow
#include "functions/generic.c"
