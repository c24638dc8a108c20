// min and max on host and device. Mixed arguments convert as in C: to unsigned, or to double.
#pragma once

#define __WL_MIN_MAX(R, prefix, X, Y)                           \
  __WL_MATH __attribute__((host)) R prefix##min(X __x, Y __y) { \
    return __WL_PICK(min)((R)__x, (R)__y);                      \
  }                                                             \
  __WL_MATH __attribute__((host)) R prefix##max(X __x, Y __y) { \
    return __WL_PICK(max)((R)__x, (R)__y);                      \
  }
#define __WL_PAIRS(Narrow, Wide)         \
  __WL_MIN_MAX(Narrow, , Narrow, Narrow) \
  __WL_MIN_MAX(Wide, , Wide, Wide)       \
  __WL_MIN_MAX(Wide, , Narrow, Wide)     \
  __WL_MIN_MAX(Wide, , Wide, Narrow)

#define __WL_PICK(which) __builtin_elementwise_##which
__WL_PAIRS(int, unsigned)
__WL_PAIRS(long, unsigned long)
__WL_PAIRS(long long, unsigned long long)
__WL_MIN_MAX(unsigned, u, unsigned, unsigned)
__WL_MIN_MAX(long long, ll, long long, long long)
__WL_MIN_MAX(unsigned long long, ull, unsigned long long, unsigned long long)
#undef __WL_PICK

#define __WL_PICK(which) f##which
__WL_PAIRS(float, double)
#undef __WL_PICK

#undef __WL_PAIRS
#undef __WL_MIN_MAX
