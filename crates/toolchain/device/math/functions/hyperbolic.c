// Hyperbolic functions and their inverses.

// exp(|x|) / 2, which overflows later than exp does.
HELPER real half_exp(real x) {
  F(Unscaled) e = exp_unscaled(pair(fabs(x)));
  return scale(e.fraction, e.biased - 1);
}

INLINE real F(__nv_sinh)(real x) {
  real a = fabs(x), square = a * a, e = half_exp(x);
  real small = fma(a * square, polynomial(SINH, square), a);
  return copysign(choose(a < 1, small, e - R(0.25) / e), x);
}

INLINE real F(__nv_cosh)(real x) {
  real e = half_exp(x);
  return e + R(0.25) / e;
}

INLINE real F(__nv_tanh)(real x) {
  real a = at_most(fabs(x), R(20)), square = a * a;
  real small = fma(a * square, polynomial(TANH, square), a);
  F(Unscaled) e = exp_unscaled(a + a);
  real large = 1 - 2 / fma(e.fraction, power_of_two(e.biased), 1);
  return copysign(a < PICK(0.6f, 0.7) ? small : large, x);
}

// log(1 + excess), or log(2 a) where a is so large that the excess may have overflowed.
HELPER real log1p_or_log_twice(real excess, real a) {
  _Bool large = a > 1 / EPSILON;
  return F(__nv_log1p)(large ? a : excess) + (large ? LN2.hi : 0);
}

INLINE real F(__nv_asinh)(real x) {
  real a = fabs(x);
  return copysign(log1p_or_log_twice(fma(a, a / (1 + sqrt(fma(a, a, 1))), a), a), x);
}

INLINE real F(__nv_acosh)(real x) {
  real t = x - 1;
  return choose(t < 0, NAN, log1p_or_log_twice(t + sqrt(fma(t, t, t + t)), t));
}

INLINE real F(__nv_atanh)(real x) {
  real a = fabs(x), twice = a + a;
  return choose(a > 1, NAN, copysign(R(0.5) * F(__nv_log1p)(fma(twice, a / (1 - a), twice)), x));
}
