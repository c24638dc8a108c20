// Logarithms.

// A positive finite number as 2^exponent * (1 + t), with sqrt(1/2) <= 1 + t < sqrt(2).
typedef struct {
  real exponent, t;
} F(Split);

HELPER F(Split) split(real x) {
  _Bool denormal = x < MIN_NORMAL;
  ureal bits = to_bits(denormal ? x / EPSILON : x) + (to_bits(1) - to_bits(SQRT_HALF));
  real field = from_bits(bits >> MANTISSA_BITS | to_bits(ROUNDER));
  real exponent = field - (denormal ? ROUNDER + BIAS + MANTISSA_BITS : ROUNDER + BIAS);
  return (F(Split)){exponent, from_bits((bits & MANTISSA_MASK) + to_bits(SQRT_HALF)) - 1};
}

// log(1 + t) - t + addend, for the t of a split.
HELPER real log_excess(real t, real addend) {
#if IS_DOUBLE
  // log(1 + t) = 2 atanh(s), whose series is far shorter, and 2 s = t - s t.
  real s = t / (2 + t), square = s * s;
  return fma(s, fma(square, 2 * polynomial(ATANH, square), -t), addend);
#else
  return fma(t * t, polynomial(LOG1P, t), addend);
#endif
}

// The logarithm of x, given its value `ordinary` for a positive finite x.
HELPER real log_or_special(real x, real ordinary) {
  return x > 0 ? (x < INF ? ordinary : x) : (x == 0 ? -INF : NAN);
}

// log(x) + correction, where the correction is tiny.
HELPER real log_corrected(F(Split) x, real correction) {
  real fraction = x.t + log_excess(x.t, fma(x.exponent, LN2_TAIL, correction));
  return fma(x.exponent, LN2_HEAD, fraction);
}

// The logarithm of a positive finite x, to about 6 bits more than a float or 10 more than a double.
HELPER Pair log_pair(real x) {
  F(Split) parts = split(x);
  // log(1 + t) = 2 atanh(u / 2), with u = t / (1 + t / 2).
  real t = parts.t, reciprocal = 1 / fma(t, R(0.5), 1);
  real u = t * reciprocal, u_lo = fma(R(-0.5) * u, t, t - u) * reciprocal;
  real s_square = R(0.25) * u * u;
  Pair head = ordered_sum(parts.exponent * LN2_HEAD, u);
  real rest = fma(parts.exponent, LN2_TAIL, head.lo) + fma(u_lo, s_square, u_lo);
#if IS_DOUBLE
  Pair cube = product(product(R(0.25) * u, u), u), cubic = product(cube, THIRD);
  head = ordered_sum(head.hi, cubic.hi);
  rest = fma(cube.hi * s_square, polynomial(ATANH_TAIL, s_square), rest + (cubic.lo + head.lo));
#else
  rest = fma(u * s_square, polynomial(ATANH, s_square), rest);
#endif
  return ordered_sum(head.hi, rest);
}

INLINE real F(__nv_log)(real x) {
  F(Split) parts = split(x);
  // The float nearest to log(2) happens to be close enough without a tail.
  return log_or_special(x, IS_DOUBLE ? log_corrected(parts, R(-0.0))
                                     : fma(parts.exponent, LN2.hi, log_excess(parts.t, parts.t)));
}

// log(1 + t) * factor + tiny.
HELPER real log_times(real t, Pair factor, real tiny) {
  return fma(t, factor.hi, fma(log_excess(t, R(-0.0)), factor.hi, fma(t, factor.lo, tiny)));
}

INLINE real F(__nv_log2)(real x) {
  F(Split) parts = split(x);
  return log_or_special(x, parts.exponent + log_times(parts.t, LOG2_E, R(-0.0)));
}

INLINE real F(__nv_log10)(real x) {
  F(Split) parts = split(x);
  real fraction = log_times(parts.t, LOG10_E, parts.exponent * LOG10_2.lo);
  return log_or_special(x, fma(parts.exponent, LOG10_2.hi, fraction));
}

INLINE real F(__nv_log1p)(real x) {
  Pair whole = sum(R(1), x);
  real result = log_or_special(whole.hi, log_corrected(split(whole.hi), whole.lo / whole.hi));
  return x == 0 ? x : result;
}
