/* cuda.h has cuProfilerStart and cuProfilerStop. The function here always fails, as it does in CUDA 12. */
#pragma once

#include "cuda.h"

typedef enum CUoutput_mode_enum { CU_OUT_KEY_VALUE_PAIR = 0, CU_OUT_CSV = 1 } CUoutput_mode;

#ifdef __cplusplus
extern "C"
#endif
CUresult cuProfilerInitialize(const char *configFile, const char *outputFile, CUoutput_mode mode);
