// The error function and its complements.

INLINE real F(__nv_erf)(real x) {
  real a = at_most(fabs(x), PICK(4.0f, 6.0));
  real small = fma(a, polynomial(ERF, a * a), a);
  real large = 1 - exp_moderate(polynomial(ERF_TAIL, a - 1));
  return copysign(a < 1 ? small : large, x);
}

// exp(a^2) erfc(a) for a finite a >= 0.
HELPER real scaled_erfc(real a) {
  // Each quotient is corrected by its residual, which also undoes the rounding of its divisor.
  real centre = PICK(2, 4), reciprocal = 1 / (a + centre), q = fma(-2 * centre, reciprocal, 1);
  q = fma(fma(-q, a, fma(-centre, q + 1, a)), reciprocal, q);
  real p = polynomial(ERFCX, q), factor = R(0.5) / (a + R(0.5)), result = fma(p, factor, factor);
  return fma(fma(result, -2 * a, 1 - result) + p, factor, result);
}

// Beyond this, every tail has vanished.
#define TAIL_LIMIT R(40)

INLINE real F(__nv_erfc)(real x) {
  real a = at_most(fabs(x), TAIL_LIMIT);
  real tail = scale(exp_unscaled(product(a, -a)), scaled_erfc(a));
  return x < 0 ? 2 - tail : tail;
}

INLINE real F(__nv_normcdf)(real x) {
  real a = at_most(fabs(x), TAIL_LIMIT);
  real tail = scale(exp_unscaled(product(a, R(-0.5) * a)), R(0.5) * scaled_erfc(a * SQRT_HALF));
  return x > 0 ? 1 - tail : tail;
}

OUT_OF_LINE real F(__nv_erfcx)(real x) {
  real a = fabs(x), positive = a > 1 / EPSILON ? R(0.56418958354775628695) / a : scaled_erfc(a);
  return x < 0 ? fma(2, exp_pair(product(a, a)), -positive) : positive;
}
