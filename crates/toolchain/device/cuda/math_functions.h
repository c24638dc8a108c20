// CUDA's floating-point functions and intrinsics, and min, max and abs.
//
// Include this before any C or C++ header. clang makes the constexpr functions of <cmath> callable
// in kernels unless it has seen a device overload, and their bodies do not compile for a GPU.
#pragma once

#ifdef __CUDA__
#define __WL_MATH static __inline__ __attribute__((device, always_inline, nodebug))

#include "math/intrinsics.h"
#include "math/functions.h"
#include "math/overloads.h"
#endif

#include <math.h>
#include <stdlib.h>

#ifdef __CUDA__
#include "math/host.h"
#include "math/min_max.h"

#undef __WL_MATH
#endif
