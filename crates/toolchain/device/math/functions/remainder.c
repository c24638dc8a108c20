// Exact remainders, by long division whose digits nearly fill a mantissa.

#define DIGIT (R(0.5) / EPSILON)

typedef struct {
  real digit, rest;
} F(Division);

// For 0 <= a <= b * DIGIT. The rounded quotient is the true one or one more, and the fma is exact.
HELPER F(Division) divide_digit(real a, real b) {
  real digit = trunc(a / b), rest = choose(a < b, a, fma(-digit, b, a));
  return (F(Division)){choose(rest < 0, digit - 1, digit), choose(rest < 0, rest + b, rest)};
}

// a modulo b * DIGIT, for a finite a and b > 0.
RARE_HELPER real drop_high_digits(real a, real b) {
  real divisor = b;
  while (a > divisor * DIGIT) divisor *= DIGIT;
  for (; divisor > b; divisor *= 1 / DIGIT) a = divide_digit(a, divisor).rest;
  return a;
}

// The remainder of |x| / |y|, and the quotient's last digit.
HELPER F(Division) divide(real x, real y) {
  real a = fabs(x), b = fabs(y);
  a = a < INF && b > 0 ? a : NAN;
  if (RARELY(a > b * DIGIT)) a = drop_high_digits(a, b);
  return divide_digit(a, b);
}

INLINE real F(__nv_fmod)(real x, real y) { return copysign(divide(x, y).rest, x); }

INLINE real F(__nv_remquo)(real x, real y, int *low_bits) {
  F(Division) division = divide(x, y);
  real rest = division.rest, excess = fabs(y) - rest;
  int digit = (int)to_bits(division.digit + ROUNDER);
  _Bool round_up = rest > excess || (rest == excess && digit % 2 != 0);
  digit = isnan(rest) ? 0 : (digit + round_up) & 127;
  *low_bits = (x < 0) != (y < 0) ? -digit : digit;
  return negate_if(round_up ? -excess : rest, to_bits(x) >> SIGN_SHIFT);
}

INLINE real F(__nv_remainder)(real x, real y) { return F(__nv_remquo)(x, y, &(int){0}); }
