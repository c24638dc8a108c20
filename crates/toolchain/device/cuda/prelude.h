// What every CUDA file sees before its first line.
#pragma once

// libcu++ has atomics for kernels only where it takes the compiler for nvcc.
#define _LIBCUDACXX_COMPILER_NVCC

#include "host_defines.h"

// Device overloads come first, so that the C++ library's `using` declarations bring them into std.
#include "intrinsics/libc.h"
#include "math_functions.h"

// Programs rely on nvcc to include these.
#include <assert.h>
#include <ctype.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include <cmath>
#include <cstdlib>
#include <new>

#include "cuda_device_runtime_api.h"
#include "cuda_runtime.h"
#include "device_launch_parameters.h"
#include "intrinsics/atomic.h"
#include "intrinsics/control.h"
#include "intrinsics/integer.h"
#include "intrinsics/memory.h"
#include "intrinsics/simd.h"
#include "intrinsics/warp.h"
#include "textures/fetch.h"
#include "textures/surfaces.h"
