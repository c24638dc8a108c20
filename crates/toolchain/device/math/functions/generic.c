// The parts that are compiled once for each precision. Each uses only those above it.
#include "basic.c"

#include "pair.c"

#include "exp.c"
#include "log.c"
#include "remainder.c"
#include "root.c"
#include "trig.c"

#include "complex.c"
#include "erf.c"
#include "hyperbolic.c"
#include "inverse_trig.c"
#include "pow.c"
