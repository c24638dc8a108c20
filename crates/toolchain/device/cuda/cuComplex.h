/* Complex numbers as pairs of floats or doubles, for host and device. */
#ifndef CU_COMPLEX_H_
#define CU_COMPLEX_H_

#include <math.h>

#include "vector_functions.h"

#define __WL_COMPLEX(C, T, f)                                                                        \
  typedef T##2 C;                                                                                    \
  __WL_HOST_DEVICE C make_##C(T __re, T __im) { return make_##T##2(__re, __im); }  \
  __WL_HOST_DEVICE T cuCreal##f(C __a) { return __a.x; }                                             \
  __WL_HOST_DEVICE T cuCimag##f(C __a) { return __a.y; }                                             \
  __WL_HOST_DEVICE T cuCabs##f(C __a) { return hypot##f(__a.x, __a.y); }                             \
  __WL_HOST_DEVICE C cuConj##f(C __a) { return make_##C(__a.x, -__a.y); }                            \
  __WL_HOST_DEVICE C cuCadd##f(C __a, C __b) { return make_##C(__a.x + __b.x, __a.y + __b.y); }      \
  __WL_HOST_DEVICE C cuCsub##f(C __a, C __b) { return make_##C(__a.x - __b.x, __a.y - __b.y); }      \
  __WL_HOST_DEVICE C cuCmul##f(C __a, C __b) {                                                       \
    return make_##C(__a.x * __b.x - __a.y * __b.y, __a.x * __b.y + __a.y * __b.x);                   \
  }                                                                                                  \
  __WL_HOST_DEVICE C cuCfma##f(C __a, C __b, C __c) { return cuCadd##f(cuCmul##f(__a, __b), __c); }  \
  /* Scaled, so that the square of the divisor does not overflow. */                                 \
  __WL_HOST_DEVICE C cuCdiv##f(C __a, C __b) {                                                       \
    T __scale = fabs##f(__b.x) + fabs##f(__b.y);                                                     \
    C __unit = make_##C(__b.x / __scale, -__b.y / __scale);                                          \
    C __product = cuCmul##f(make_##C(__a.x / __scale, __a.y / __scale), __unit);                     \
    T __norm = __unit.x * __unit.x + __unit.y * __unit.y;                                            \
    return make_##C(__product.x / __norm, __product.y / __norm);                                     \
  }
__WL_COMPLEX(cuFloatComplex, float, f)
__WL_COMPLEX(cuDoubleComplex, double, )
#undef __WL_COMPLEX

typedef cuFloatComplex cuComplex;
__WL_HOST_DEVICE cuComplex make_cuComplex(float __re, float __im) { return make_float2(__re, __im); }
__WL_HOST_DEVICE cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex __a) { return make_double2(__a.x, __a.y); }
__WL_HOST_DEVICE cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex __a) {
  return make_float2((float)__a.x, (float)__a.y);
}

#endif
