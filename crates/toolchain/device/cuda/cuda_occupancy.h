/* Thrust includes this name and uses nothing of it. The runtime API has the occupancy calls. */
#include "cuda_runtime.h"
