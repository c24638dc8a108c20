// The fractal in float, of which a vector register holds twice as many:  warploom run fractal_float.cu -- 512
#define REAL float
#include "fractal.cu"
