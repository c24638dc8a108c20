// The error function and its complements.

INLINE real F(__nv_erf)(real x) {
  real a = at_most(fabs(x), PICK(4.0f, 6.0));
  real small = fma(a, polynomial(ERF, a * a), a);
  real large = 1 - exp_moderate(polynomial(ERF_TAIL, a - 1));
  return copysign(a < 1 ? small : large, x);
}

// exp(a^2) erfc(a) for a finite a >= 0.
HELPER real scaled_erfc(real a) {
  real centre = PICK(2, 4), q = rounded(quotient(sum(a, -centre), sum(a, centre)));
  Pair numerator = ordered_sum(R(0.5), R(0.5) * polynomial(ERFCX, q));
  return rounded(quotient(numerator, sum(a, R(0.5))));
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
