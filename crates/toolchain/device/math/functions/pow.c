// Powers, as exp(y log |x|) with the product held in a pair.

HELPER _Bool is_odd(real y) { return fabs(fma(rint(R(0.5) * y), -2, y)) == 1; }

// a^y for a >= 0, given its value `ordinary` for a finite nonzero a and a finite y.
HELPER real power_or_limit(real a, real y, real ordinary) {
  real limit = (a > 1) == (y > 0) ? INF : 0;
  real result = choose(a == 0 || a == INF || is_infinite(y), limit, ordinary);
  return choose(a == 1 || y == 0, 1, choose(isnan(a + fabs(y)), NAN, result));
}

// x^y, where y is an integer or the reciprocal of one, which `odd` describes.
HELPER real signed_power(real x, Pair y, _Bool odd) {
  real a = fabs(x), result = power_or_limit(a, y.hi, exp_pair(product(log_pair(a), y)));
  return odd ? copysign(result, x) : result;
}

// An int may have more bits than a float.
HELPER Pair F(int_to_pair)(int n) { return ordered_sum(R(n & ~255), R(n & 255)); }

INLINE real F(__nv_pow)(real x, real y) {
  real a = fabs(x), result = exp_pair(product(log_pair(a), y));
  if (RARELY(!(x > 0 && x + fabs(y) < INF))) {
    result = power_or_limit(a, y, result);
    result = is_odd(y) ? copysign(result, x) : result;
    result = choose(x < 0 && a < INF && rint(y) != y, NAN, result);
  }
  return result;
}

INLINE real F(__wl_powr)(real x, real y) {
  _Bool undefined = !(x >= 0) || isnan(y) || (y == 0 && !is_finite_nonzero(x)) ||
                    (x == 1 && is_infinite(y));
  return choose(undefined, NAN, F(__nv_pow)(fabs(x), y));
}

INLINE real F(__wl_pown)(real x, int n) { return signed_power(x, F(int_to_pair)(n), n % 2 != 0); }

INLINE real F(__wl_rootn)(real x, int n) {
  real result = signed_power(x, quotient(pair(R(1)), F(int_to_pair)(n)), n % 2 != 0);
  return n == 0 || (x < 0 && n % 2 == 0) ? NAN : result;
}
