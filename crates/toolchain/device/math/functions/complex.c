// The products and quotients of complex numbers that clang calls for, after C's Annex G:
// a number with an infinite part is infinite, even if its other part is a NaN.

#define Complex _Complex real

HELPER _Bool is_infinite(real re, real im) { return is_infinite(re) || is_infinite(im); }

// One part of the direction of a number: for an infinite number, 1 or 0 with the part's sign.
HELPER real direction(real part, _Bool of_infinite) {
  return of_infinite || isnan(part) ? copysign(is_infinite(part), part) : part;
}

// (a + b i) (c + d i) with its NaNs mended, where it is infinite.
RARE_HELPER Complex infinite_product(real a, real b, real c, real d) {
  _Bool left = is_infinite(a, b), right = is_infinite(c, d);
  _Bool overflowed = is_infinite(a * c, b * d) || is_infinite(a * d, b * c);
  real size = left || right || overflowed ? INF : NAN;
  a = direction(a, left), b = direction(b, left);
  c = direction(c, right), d = direction(d, right);
  return __builtin_complex(size * (a * c - b * d), size * (a * d + b * c));
}

INLINE Complex PICK(__mulsc3, __muldc3)(real a, real b, real c, real d) {
  real re = a * c - b * d, im = a * d + b * c;
  return RARELY(isnan(re) && isnan(im)) ? infinite_product(a, b, c, d) : __builtin_complex(re, im);
}

// (a + b i) / (c + d i), where the ordinary formula gives two NaNs.
RARE_HELPER Complex limit_of_quotient(real a, real b, real c, real d) {
  if (c == 0 && d == 0) return __builtin_complex(copysign(INF, c) * a, copysign(INF, c) * b);
  _Bool top = is_infinite(a, b), bottom = is_infinite(c, d);
  _Bool top_finite = !top && !isnan(a) && !isnan(b), bottom_finite = !bottom && !isnan(c) && !isnan(d);
  real size = top && bottom_finite ? INF : bottom && top_finite ? 0 : NAN;
  a = direction(a, top), b = direction(b, top);
  c = direction(c, bottom), d = direction(d, bottom);
  return __builtin_complex(size * (a * c + b * d), size * (b * c - a * d));
}

INLINE Complex PICK(__divsc3, __divdc3)(real a, real b, real c, real d) {
  // Scaling the divisor keeps its squared length in range.
  int exponent;
  F(__nv_frexp)(fmax(fabs(c), fabs(d)), &exponent);
  real u = F(__nv_ldexp)(c, -exponent), v = F(__nv_ldexp)(d, -exponent), square = fma(u, u, v * v);
  real re = F(__nv_ldexp)((a * u + b * v) / square, -exponent);
  real im = F(__nv_ldexp)((b * u - a * v) / square, -exponent);
  return RARELY(isnan(re) && isnan(im)) ? limit_of_quotient(a, b, c, d) : __builtin_complex(re, im);
}
