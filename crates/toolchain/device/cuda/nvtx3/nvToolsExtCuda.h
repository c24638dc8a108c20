/* NVTX, under another of its names. */
#include "../nvToolsExt.h"
