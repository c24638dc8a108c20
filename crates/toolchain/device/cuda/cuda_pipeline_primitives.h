// The same functions, under their other name.
#include "cuda_pipeline.h"
