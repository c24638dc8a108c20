// The inverses of the error function and its complements.
// Each finds the x >= 0 with erf(x) = p and erfc(x) = q. The smaller of p and q is exact.

// Good to about 30 bits, which is all that a float needs.
RARE_HELPER double estimate_erfinv(double p, double q) {
  double w = -__nv_log(q * (1 + p)), root = sqrt(w);
  double ratio = w < 10 ? polynomial(ERFINV, w - 5)
                        : root * polynomial(ERFINV_TAIL, 1 / sqrt(root) - 0.4);
  return q == 0 ? INF : p * ratio;
}

// The estimate, after one step of Halley's method.
RARE_HELPER double precise_erfinv(double p, double q) {
  double x = estimate_erfinv(p, q);
  Unscaled growth = exp_unscaled(product(x, x));
  // The miss in erf(x), times exp(x^2). A denormal q must be scaled before it is rounded again.
  double miss = p < 0.75 ? scale(growth, fma(-x, polynomial(ERF, x * x), p - x))
                         : fma(-scale(q, growth.biased), growth.fraction, scaled_erfc(x));
  double step = miss * (SQRT_PI / 2);
  return q == 0 ? x : x + fma(x * step, step, step);
}

#define INVERSES(T, f, solve)                                                                   \
  static inline INLINE double erfcinv_for_##T(double q) {                                       \
    return copysign(solve(fabs(1 - q), q > 1 ? 2 - q : q), 1 - q);                              \
  }                                                                                             \
  INLINE T __nv_erfinv##f(T p) { return (T)copysign(solve(fabs(R(p)), 1 - fabs(R(p))), R(p)); } \
  INLINE T __nv_erfcinv##f(T q) { return (T)erfcinv_for_##T(R(q)); }                            \
  INLINE T __nv_normcdfinv##f(T p) { return (T)(0 - 2 * SQRT_HALF * erfcinv_for_##T(2 * R(p))); }

INVERSES(float, f, estimate_erfinv)
INVERSES(double, , precise_erfinv)
