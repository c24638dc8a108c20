// The true values of maths functions that the host's library lacks.
#pragma once
#include <algorithm>
#include <cmath>

typedef long double Real;

inline Real exact_powr(Real x, Real y) {
  return std::isnan(y * logl(x)) ? NAN : powl(fabsl(x), y);
}

inline Real exact_rootn(Real x, int n) {
  if (n == 0 || (x < 0 && n % 2 == 0)) return NAN;
  Real root = powl(fabsl(x), 1.0L / n);
  return n % 2 ? copysignl(root, x) : root;
}

inline Real exact_gamma_sign(Real x) {
  if (std::isnan(x) || (x <= 0 && x == floorl(x))) return 0;
  return x < 0 && fmodl(floorl(x), 2) != 0 ? -1 : 1;
}

inline Real exact_bessel_i(int order, Real x) {
  if (!(fabsl(x) < 800)) return (order ? x : fabsl(x)) * INFINITY;
  Real term = order ? x / 2 : 1, total = term;
  for (int k = 1; fabsl(term) > 1e-22L * fabsl(total); k++) total += term *= x * x / (4 * k * (k + order));
  return total;
}

inline Real exact_quotient_bits(Real x, Real y) {
  Real low = fmodl(x, 128 * y), quotient = rintl((low - remainderl(low, y)) / y);
  return std::isnan(quotient) ? 0 : int(quotient) % 128;
}

inline Real exact_frexp(Real x, Real y) {
  int exponent;
  Real fraction = frexpl(x, &exponent);
  return y < 0 ? exponent : fraction;
}

template <class T> Real exact_fract(Real x, Real below_one) {
  if (x == 0 || std::isinf(x)) return copysignl(0, x);
  return std::min<Real>(T(T(x) - T(floorl(x))), below_one);
}
