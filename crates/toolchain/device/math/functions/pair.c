// Arithmetic on pairs, for the steps where one number's precision is too little.

HELPER Pair pair(real x) { return (Pair){x, 0}; }
HELPER real rounded(Pair x) { return x.hi + x.lo; }
HELPER Pair negated(Pair x) { return (Pair){-x.hi, -x.lo}; }

// The exact sum, provided that |large| >= |small| or large is zero.
HELPER Pair ordered_sum(real large, real small) {
  real hi = large + small;
  return (Pair){hi, small - (hi - large)};
}

HELPER Pair sum(real a, real b) {
  real hi = a + b, b_part = hi - a;
  return (Pair){hi, (a - (hi - b_part)) + (b - b_part)};
}

HELPER Pair sum(Pair a, Pair b) {
  Pair high = sum(a.hi, b.hi);
  return ordered_sum(high.hi, high.lo + (a.lo + b.lo));
}

HELPER Pair product(real a, real b) {
  real hi = a * b;
  return (Pair){hi, fma(a, b, -hi)};
}

HELPER Pair product(Pair a, real b) {
  Pair high = product(a.hi, b);
  return (Pair){high.hi, fma(a.lo, b, high.lo)};
}

HELPER Pair product(Pair a, Pair b) {
  Pair high = product(a, b.hi);
  return (Pair){high.hi, fma(a.hi, b.lo, high.lo)};
}

HELPER Pair quotient(Pair a, Pair b) {
  real reciprocal = 1 / b.hi, hi = a.hi * reciprocal;
  return (Pair){hi, fma(-hi, b.lo, fma(-hi, b.hi, a.hi) + a.lo) * reciprocal};
}
