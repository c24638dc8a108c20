// The exact functions: signs, rounding to integers, exponents and neighbours.

// Both sides are computed, so this never becomes a branch, as a longer `?:` may.
HELPER real choose(_Bool condition, real yes, real no) { return condition ? yes : no; }

// These keep a NaN in x. Unlike fmin and fmax, each is one instruction on a CPU.
HELPER real at_most(real x, real limit) { return x > limit ? limit : x; }
HELPER real at_least(real x, real limit) { return x < limit ? limit : x; }
HELPER real within(real x, real limit) { return at_least(at_most(x, limit), -limit); }

HELPER _Bool is_infinite(real x) { return fabs(x) == INF; }
HELPER _Bool is_finite_nonzero(real x) { return fabs(x) < INF && x != 0; }

// x, negated if the lowest bit of `flag` is set.
HELPER real negate_if(real x, ureal flag) { return from_bits(to_bits(x) ^ (flag << SIGN_SHIFT)); }

// x * 2^k, where the low bits of `biased` hold k + 2 BIAS. Two steps reach denormals and infinity.
HELPER real scale(real x, ureal biased) {
  ureal half = biased >> 1 << MANTISSA_BITS;
  return x * from_bits(half) * from_bits((biased << MANTISSA_BITS) - half);
}

INLINE real F(__nv_fabs)(real x) { return fabs(x); }
INLINE real F(__nv_copysign)(real x, real y) { return copysign(x, y); }
INLINE real F(__nv_fmin)(real x, real y) { return fmin(x, y); }
INLINE real F(__nv_fmax)(real x, real y) { return fmax(x, y); }
INLINE real F(__nv_fma)(real x, real y, real z) { return fma(x, y, z); }
INLINE real F(__nv_floor)(real x) { return floor(x); }
INLINE real F(__nv_ceil)(real x) { return F(__builtin_ceil)(x); }
INLINE real F(__nv_trunc)(real x) { return trunc(x); }
INLINE real F(__nv_rint)(real x) { return rint(x); }
INLINE real F(__nv_nearbyint)(real x) { return rint(x); }

// Adding a full half would carry the number just below 0.5 up to 1.
INLINE real F(__nv_round)(real x) { return trunc(x + copysign(R(0.5) - EPSILON / 4, x)); }

INLINE real F(__nv_fdim)(real x, real y) { return x <= y ? 0 : x - y; }

INLINE real F(__wl_maxmag)(real x, real y) {
  return fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : fmax(x, y);
}

INLINE real F(__wl_minmag)(real x, real y) {
  return fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : fmin(x, y);
}

INLINE real F(__nv_modf)(real x, real *whole) {
  *whole = trunc(x);
  return copysign(is_infinite(x) ? 0 : x - trunc(x), x);
}

INLINE real F(__wl_fract)(real x, real *whole) {
  *whole = floor(x);
  return choose(is_infinite(x) || x == 0, copysign(0, x), at_most(x - floor(x), 1 - EPSILON / 2));
}

INLINE real F(__nv_frexp)(real x, int *exponent) {
  _Bool denormal = fabs(x) < MIN_NORMAL;
  ureal bits = to_bits(denormal ? x / EPSILON : x);
  int field = (int)(bits >> MANTISSA_BITS) & (2 * BIAS + 1);
  *exponent = is_finite_nonzero(x) ? field - (BIAS - 1) - (denormal ? MANTISSA_BITS : 0) : 0;
  real fraction = copysign(from_bits((bits & MANTISSA_MASK) | to_bits(0.5)), x);
  return is_finite_nonzero(x) ? fraction : x;
}

// Scaling the fraction rounds only once, even into the denormals.
INLINE real F(__nv_ldexp)(real x, int n) {
  int exponent;
  real fraction = F(__nv_frexp)(x, &exponent);
  int total = __builtin_elementwise_add_sat(exponent, n);
  total = total < -3 * BIAS / 2 ? -3 * BIAS / 2 : total > 2 * BIAS ? 2 * BIAS : total;
  return scale(fraction, (unsigned)(total + 2 * BIAS));
}

INLINE real F(__nv_scalbn)(real x, int n) { return F(__nv_ldexp)(x, n); }

INLINE int F(__wl_ilogb)(real x) {
  int exponent;
  F(__nv_frexp)(x, &exponent);
  return is_finite_nonzero(x) ? exponent - 1 : x == 0 ? INT_MIN : INT_MAX;
}

INLINE int F(__nv_ilogb)(real x) { return isnan(x) ? INT_MIN : F(__wl_ilogb)(x); }

INLINE real F(__nv_logb)(real x) {
  return is_finite_nonzero(x) ? R(F(__wl_ilogb)(x)) : x == 0 ? -INF : fabs(x);
}

INLINE real F(__nv_nextafter)(real x, real y) {
  real next = from_bits((x < y) == (x > 0) ? to_bits(x) + 1 : to_bits(x) - 1);
  next = x == 0 ? copysign(from_bits(1), y) : next;
  return isnan(x) || isnan(y) ? x + y : x == y ? y : next;
}
