/* cuRAND's device API: generators whose state belongs to one thread. */
#ifndef CURAND_KERNEL_H_
#define CURAND_KERNEL_H_

#include <math.h>

#include "curand.h"
#include "random/states.h"

/* The host's compiler needs only the types. */
#ifdef __CUDA__
#define __WL_RANDOM __device__ __attribute__((nodebug)) inline
#include "random/mrg.h"
#include "random/philox.h"
#include "random/sobol.h"
#include "random/xorwow.h"

#include "random/distributions.h"
#endif

#endif
