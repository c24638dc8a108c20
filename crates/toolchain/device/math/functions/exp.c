// Exponentials. Each writes its result as 2^k * exp(r), with k an integer and |r| <= log(2) / 2.

// Far enough that exp has overflowed or vanished, and near enough for `scale`.
#define EXP_LIMIT PICK(150.0f, 1100.0)
// Rounds like ROUNDER, and leaves the bits that `scale` takes.
#define SCALE_ROUNDER (ROUNDER + 2 * BIAS)

// exp(x) before its scaling, so that a factor can join it without an early overflow.
typedef struct {
  real fraction;
  ureal biased;
} F(Unscaled);

HELPER real scale(F(Unscaled) x, real factor) { return scale(x.fraction * factor, x.biased); }

// x is k log(2) + head + tail.
typedef struct {
  real head, tail;
  ureal biased;
} F(ExpArgument);

HELPER F(ExpArgument) reduce_exp(Pair x) {
  real shifted = fma(x.hi, LOG2_E.hi, SCALE_ROUNDER), k = shifted - SCALE_ROUNDER;
  return (F(ExpArgument)){fma(k, -LN2_HEAD, x.hi), fma(k, -LN2_TAIL, x.lo), to_bits(shifted)};
}

// The error stays below one ulp, so a result that is representable comes out exactly.
HELPER F(Unscaled) exp_unscaled(Pair x) {
  real lo = fabs(x.hi) < EXP_LIMIT ? x.lo : 0;
  F(ExpArgument) a = reduce_exp((Pair){within(x.hi, EXP_LIMIT), lo});
  real r = a.head + a.tail;
  return (F(Unscaled)){1 + (a.head + fma(r * r, polynomial(EXP, r), a.tail)), a.biased};
}

HELPER real exp_pair(Pair x) { return scale(exp_unscaled(x), 1); }

// For |x| <= EXP_LIMIT.
HELPER F(Unscaled) exp_unscaled(real x) {
  real shifted = fma(x, LOG2_E.hi, SCALE_ROUNDER), k = shifted - SCALE_ROUNDER;
  real r = fma(k, -LN2_TAIL, fma(k, -LN2_HEAD, x));
  return (F(Unscaled)){fma(fma(polynomial(EXP, r), r, 1), r, 1), to_bits(shifted)};
}

// 2^k, where it is a normal number.
HELPER real power_of_two(ureal biased) { return from_bits((biased - BIAS) << MANTISSA_BITS); }

// exp(x), where it is well inside the normal numbers.
HELPER real exp_moderate(real x) {
  F(Unscaled) e = exp_unscaled(x);
  return e.fraction * power_of_two(e.biased);
}

INLINE real F(__nv_exp)(real x) { return scale(exp_unscaled(within(x, EXP_LIMIT)), 1); }

INLINE real F(__nv_exp2)(real x) {
  x = within(x, R(1.5) * BIAS);
  real shifted = x + SCALE_ROUNDER, r = x - (shifted - SCALE_ROUNDER);
  return scale(fma(polynomial(EXP2, r), r, 1), to_bits(shifted));
}

INLINE real F(__nv_exp10)(real x) { return exp_pair(product(LN10, x)); }

// Works on half of the result, since 2^k overflows a little before expm1 does.
INLINE real F(__nv_expm1)(real x) {
  F(ExpArgument) a = reduce_exp(pair(at_least(at_most(x, PICK(89.0f, 710.0)), R(-40))));
  real r = a.head + a.tail, half_power = power_of_two(a.biased - 1);
  Pair offset = ordered_sum(half_power, R(-0.5));
  real rest = fma(half_power, fma(r * r, polynomial(EXPM1, r), a.tail), offset.lo);
  Pair linear = ordered_sum(offset.hi, half_power * a.head);
  return fabs(x) < EPSILON / 4 ? x : 2 * (linear.hi + (linear.lo + rest));
}
