// Square roots, cube roots and the lengths of vectors.

INLINE real F(__nv_sqrt)(real x) { return sqrt(x); }

INLINE real F(__nv_rsqrt)(real x) {
#if defined(__NVPTX__) && !IS_DOUBLE
  return __nvvm_rsqrt_approx_f(x);
#else
  return 1 / sqrt(x);
#endif
}

// |x| is m * 2^(3 k), and `estimate` is m^(-1/3) to a little over half the precision.
typedef struct {
  real m, estimate;
  ureal k;
} F(CubeRoot);

// One step of Newton's method towards m^(-1/3).
HELPER real refine_rcbrt(real y, real m) { return fma(fma(-y * y, m * y, 1), y * THIRD.hi, y); }

HELPER F(CubeRoot) start_cube_root(real x) {
  F(Split) parts = split(fabs(x));
  real shifted = fma(parts.exponent, THIRD.hi, ROUNDER);
  real rest = fma(shifted - ROUNDER, -3, parts.exponent);
  real m = (1 + parts.t) * (rest < 0 ? R(0.5) : rest + 1);
  real root_of_rest = rest < 0 ? R(1.2599210498948732) : fma(rest, R(0.7937005259840997 - 1), 1);
  real estimate = polynomial(RCBRT, parts.t) * root_of_rest;
  return (F(CubeRoot)){m, IS_DOUBLE ? refine_rcbrt(estimate, m) : estimate, to_bits(shifted)};
}

INLINE real F(__nv_cbrt)(real x) {
  F(CubeRoot) start = start_cube_root(x);
  real square = start.estimate * start.estimate, root = start.m * square;
  root = fma(fma(-root * root, root, start.m), square * THIRD.hi, root);
  root = from_bits(to_bits(root) + (start.k << MANTISSA_BITS));
  return choose(is_finite_nonzero(x), copysign(root, x), x);
}

INLINE real F(__nv_rcbrt)(real x) {
  F(CubeRoot) start = start_cube_root(x);
  real root = refine_rcbrt(start.estimate, start.m);
  root = from_bits(to_bits(root) - (start.k << MANTISSA_BITS));
  return copysign(choose(is_finite_nonzero(x), root, choose(x == 0, INF, is_infinite(x) ? 0 : x)), x);
}

// The sum of the squares of a vector that was multiplied by `factor` to keep them in range.
typedef struct {
  Pair total;
  real factor;
  _Bool infinite;
} F(Squares);

#define LENGTH_FACTOR PICK(0x1p90f, 0x1p600)
#define LENGTH_RANGE PICK(0x1p40f, 0x1p400)

HELPER F(Squares) sum_squares(int count, const real *values) {
  real largest = 0;
  for (int i = 0; i < count; i++) largest = at_least(largest, fabs(values[i]));
  real factor = largest < 1 / LENGTH_RANGE ? LENGTH_FACTOR : 1;
  factor = largest > LENGTH_RANGE ? 1 / LENGTH_FACTOR : factor;
  Pair total = {R(-0.0), R(-0.0)};
  for (int i = 0; i < count; i++) {
    Pair square = product(values[i] * factor, values[i] * factor), high = sum(total.hi, square.hi);
    total = (Pair){high.hi, total.lo + (high.lo + square.lo)};
  }
  return (F(Squares)){total, factor, largest == INF};
}

HELPER real unscale_length(F(Squares) squares, real length) {
  real inverse = from_bits(2 * to_bits(1) - to_bits(squares.factor));
  return squares.infinite ? INF : length * inverse;
}

INLINE real F(__nv_norm)(int count, const real *values) {
  F(Squares) squares = sum_squares(count, values);
  return unscale_length(squares, sqrt(fabs(rounded(squares.total))));
}

INLINE real F(__nv_rnorm)(int count, const real *values) {
  F(Squares) squares = sum_squares(count, values);
  real y = 1 / sqrt(squares.total.hi);
  Pair one = product(product(squares.total, y), y);
  real refined = fma((1 - one.hi) - one.lo, R(0.5) * y, y);
  return squares.infinite ? 0 : squares.total.hi == 0 ? INF : refined * squares.factor;
}

// Two terms need no pair.
INLINE real F(__nv_hypot)(real x, real y) {
  F(Squares) squares = sum_squares(2, (real[]){x, y});
  x *= squares.factor;
  y *= squares.factor;
  return unscale_length(squares, sqrt(fma(x, x, y * y)));
}

INLINE real F(__nv_rhypot)(real x, real y) { return F(__nv_rnorm)(2, (real[]){x, y}); }

INLINE real F(__nv_norm3d)(real x, real y, real z) { return F(__nv_norm)(3, (real[]){x, y, z}); }

INLINE real F(__nv_rnorm3d)(real x, real y, real z) { return F(__nv_rnorm)(3, (real[]){x, y, z}); }

INLINE real F(__nv_norm4d)(real x, real y, real z, real w) {
  return F(__nv_norm)(4, (real[]){x, y, z, w});
}

INLINE real F(__nv_rnorm4d)(real x, real y, real z, real w) {
  return F(__nv_rnorm)(4, (real[]){x, y, z, w});
}
