/* Programs include this name. Every CUDA file has its declarations already. */
#include "cuda_runtime.h"
