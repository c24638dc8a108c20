// The maths library's one translation unit.
#include "math.h"
