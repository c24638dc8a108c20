// Bessel functions of the first and second kinds, and the modified ones of the first kind.
#include "../coefficients/bessel.h"

// For x within the pieces.
RARE_HELPER double bessel_piecewise(const BesselPiece *piece, double x) {
  while (x > piece->end) piece++;
  double h = (x - piece->centre.hi) - piece->centre.lo;
  return fma(h, polynomial(piece->polynomial, h), piece->value);
}

typedef struct {
  double j, y;
} BesselPair;

// Hankel's form for order 0 or 1, from x = 8 on.
RARE_HELPER BesselPair bessel_far(int order, double x) {
  if (x == INF) return (BesselPair){0, 0};
  double reciprocal = 1 / x, square = reciprocal * reciprocal;
  double p = order ? polynomial(HANKEL_P1, square) : polynomial(HANKEL_P0, square);
  double q = (order ? polynomial(HANKEL_Q1, square) : polynomial(HANKEL_Q0, square)) * reciprocal;
  // The phase is x - pi / 4 - order * pi / 2. These are its sine and cosine, times sqrt(2).
  Angle angle = reduce_angle(x);
  angle.quadrant -= (ureal)order;
  Point point = on_circle(angle);
  double sine = point.sine - point.cosine, cosine = point.sine + point.cosine;
  double size = 1 / (SQRT_PI * sqrt(x));
  return (BesselPair){size * fma(p, cosine, -q * sine), size * fma(p, sine, q * cosine)};
}

OUT_OF_LINE double __nv_j0(double x) {
  return fabs(x) > 8 ? bessel_far(0, fabs(x)).j : bessel_piecewise(J0_PIECES, fabs(x));
}

OUT_OF_LINE double __nv_j1(double x) {
  double result = fabs(x) > 8 ? bessel_far(1, fabs(x)).j : bessel_piecewise(J1_PIECES, fabs(x));
  return signbit(x) ? -result : result;
}

OUT_OF_LINE double __nv_y0(double x) {
  if (x > 8) return bessel_far(0, x).y;
  if (x > 0.625) return bessel_piecewise(Y0_PIECES, x);
  return fma(TWO_OVER_PI * __nv_log(x), bessel_piecewise(J0_PIECES, x), polynomial(Y0_SMALL, x * x));
}

OUT_OF_LINE double __nv_y1(double x) {
  if (x > 8) return bessel_far(1, x).y;
  if (x > 1.5) return bessel_piecewise(Y1_PIECES, x);
  double logarithmic = TWO_OVER_PI * __nv_log(x) * bessel_piecewise(J1_PIECES, x);
  return x == 0 ? -INF : fma(x, polynomial(Y1_SMALL, x * x), logarithmic) - TWO_OVER_PI / x;
}

// Order n from orders 0 and 1. This is stable for y, and for j while n <= x.
HELPER double bessel_upwards(int n, double x, double previous, double current) {
  for (int k = 1; k < n && fabs(current) < INF; k++) {
    double next = fma(2.0 * k / x, current, -previous);
    previous = current;
    current = next;
  }
  return n == 0 ? previous : current;
}

// j(n, x) / j(low, x) for low <= x < n, from the continued fraction for neighbouring orders.
HELPER double bessel_decay(int n, int low, double x) {
  double ratio = 0, decay = 1;
  for (double k = n + 20 + floor(sqrt(40.0 * n)); k > low && decay != 0; k--) {
    ratio = x / fma(-x, ratio, 2 * k);
    decay *= k <= n ? ratio : 1;
  }
  return decay;
}

// CUDA defines no negative orders.
OUT_OF_LINE double __nv_jn(int n, double x) {
  if (n < 0 || isnan(x)) return NAN;
  double a = fabs(x);
  int low = a < n ? (int)a : n;
  double result = bessel_upwards(low, a, __nv_j0(a), __nv_j1(a));
  if (low < n) result *= bessel_decay(n, low, a);
  return signbit(x) && n % 2 ? -result : result;
}

OUT_OF_LINE double __nv_yn(int n, double x) {
  return n < 0 ? NAN : bessel_upwards(n, x, __nv_y0(x), __nv_y1(x));
}

// i0 or i1 of a >= 0.
RARE_HELPER double modified_bessel(int order, double a) {
  if (a <= 8) {
    // The last term makes up for the rounding of the square: the slope is close to 1 / (2 a + 4).
    Pair square = product(a, a);
    double series = order ? a * polynomial(I1_SMALL, square.hi) : polynomial(I0_SMALL, square.hi);
    return fma(series, square.lo / fma(a, 2, 4), series);
  }
  a = at_most(a, 720.0);
  double v = 1 / a - 0.0625, series = order ? polynomial(I1_LARGE, v) : polynomial(I0_LARGE, v);
  return scale(exp_unscaled(pair(a)), series / sqrt(a));
}

INLINE double __nv_cyl_bessel_i0(double x) { return modified_bessel(0, fabs(x)); }
INLINE double __nv_cyl_bessel_i1(double x) { return copysign(modified_bessel(1, fabs(x)), x); }

INLINE float __nv_j0f(float x) { return (float)__nv_j0(R(x)); }
INLINE float __nv_j1f(float x) { return (float)__nv_j1(R(x)); }
INLINE float __nv_jnf(int n, float x) { return (float)__nv_jn(n, R(x)); }
INLINE float __nv_y0f(float x) { return (float)__nv_y0(R(x)); }
INLINE float __nv_y1f(float x) { return (float)__nv_y1(R(x)); }
INLINE float __nv_ynf(int n, float x) { return (float)__nv_yn(n, R(x)); }
INLINE float __nv_cyl_bessel_i0f(float x) { return (float)__nv_cyl_bessel_i0(R(x)); }
INLINE float __nv_cyl_bessel_i1f(float x) { return (float)__nv_cyl_bessel_i1(R(x)); }
