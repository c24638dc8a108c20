// The gamma function and its logarithm. Both come from log |gamma(x)| as a pair.

#define LN_PI CONSTANT(0x1.250d048e7a1bdp+0, 0x1.7abf2ad8d5088p-57)
// (log(2 pi) - 1) / 2
#define STIRLING_OFFSET CONSTANT(0x1.acfe390c97d69p-2, 0x1.3494bc9001442p-56)

// For a finite a > 0, whose logarithm is given.
HELPER Pair log_gamma_of_positive(double a, Pair log_a) {
  if (a < 3) {
    // The factors are the zeros at 1 and 2. Below 1, gamma(a) = gamma(a + 1) / a.
    Pair from_two = sum(a, a < 1 ? -1.0 : -2.0);
    Pair zeros = product(from_two, a < 1 ? a : a - 1);
    Pair shifted = product(zeros, polynomial(LGAMMA, from_two.hi));
    return sum(shifted, a < 1 ? negated(log_a) : pair(0.0));
  }
  Pair leading = product(sum(log_a, pair(-1.0)), sum(a, -0.5));
  double reciprocal = 1 / a, series = reciprocal * polynomial(STIRLING, reciprocal * reciprocal);
  return leading.hi == INF ? pair(INF) : sum(leading, sum(STIRLING_OFFSET, pair(series)));
}

// `sign` is 0 at the poles and for a NaN.
typedef struct {
  Pair log;
  int sign;
} Gamma;

RARE_HELPER Gamma log_gamma(double x) {
  double a = fabs(x);
  if (!is_finite_nonzero(x)) return (Gamma){pair(x == 0 ? INF : a), x == INF};
  Pair log_a = log_pair(a), log = log_gamma_of_positive(a, log_a);
  // Next to zero, gamma(x) is 1 / x on both sides.
  if (x > -0x1p-60) return (Gamma){log, x < 0 ? -1 : 1};

  // gamma(-a) = pi / (a sin(pi x) gamma(a))
  double sine = __nv_sinpi(x);
  if (sine == 0) return (Gamma){pair(INF), 0};
  Pair divisor = sum(sum(log_a, log_pair(fabs(sine))), log);
  return (Gamma){sum(LN_PI, negated(divisor)), sine < 0 ? -1 : 1};
}

INLINE double __wl_lgamma_r(double x, int *sign) {
  Gamma gamma = log_gamma(x);
  *sign = gamma.sign;
  return gamma.log.hi + 0;
}

INLINE double __nv_lgamma(double x) { return __wl_lgamma_r(x, &(int){0}); }

INLINE double __nv_tgamma(double x) {
  Gamma gamma = log_gamma(x);
  return x == 0 ? copysign(INF, x) : gamma.sign * exp_pair(gamma.log);
}

INLINE float __wl_lgamma_rf(float x, int *sign) { return (float)__wl_lgamma_r(R(x), sign); }
INLINE float __nv_lgammaf(float x) { return (float)__nv_lgamma(R(x)); }
INLINE float __nv_tgammaf(float x) { return (float)__nv_tgamma(R(x)); }
