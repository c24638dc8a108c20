// Inverse sines, cosines and tangents, in radians and in half turns.

// asin(s) = s + excess. Up to |x| = 1/2, s is |x|. Beyond it, s is the sine of acos(|x|) / 2.
typedef struct {
  real s, excess;
  _Bool beyond_half;
} F(Arcsine);

HELPER F(Arcsine) reduced_arcsine(real x) {
  real a = fabs(x);
  _Bool beyond_half = a > R(0.5);
  real square = beyond_half ? fma(a, R(-0.5), R(0.5)) : a * a, s = beyond_half ? sqrt(square) : a;
  return (F(Arcsine)){s, s * square * polynomial(ASIN, square), beyond_half};
}

// half_turns * pi + factor * asin(s).
HELPER real offset_arcsine(real half_turns, real factor, F(Arcsine) arc) {
  return fma(factor, arc.s, half_turns * PI.hi) + fma(factor, arc.excess, half_turns * PI.lo);
}

INLINE real F(__nv_asin)(real x) {
  F(Arcsine) arc = reduced_arcsine(x);
  return copysign(arc.beyond_half ? offset_arcsine(R(0.5), R(-2), arc) : arc.s + arc.excess, x);
}

INLINE real F(__nv_acos)(real x) {
  F(Arcsine) arc = reduced_arcsine(x);
  real half_turns = arc.beyond_half ? (x < 0 ? 1 : 0) : R(0.5);
  return offset_arcsine(half_turns, copysign(1, x) * (arc.beyond_half ? 2 : -1), arc);
}

// The angle of a point whose smaller coordinate is t times its larger one, in the upper half plane.
HELPER real angle_of_ratio(real t, _Bool steep, _Bool leftward) {
  real square = t * t, angle = fma(t * square, polynomial(ATAN, square), t);
  real half_turns = steep ? R(0.5) : leftward ? 1 : 0;
  return fma(half_turns, PI.hi, fma(half_turns, PI.lo, steep != leftward ? -angle : angle));
}

INLINE real F(__nv_atan)(real x) {
  real a = fabs(x);
  return copysign(angle_of_ratio(a > 1 ? 1 / a : a, a > 1, 0), x);
}

INLINE real F(__nv_atan2)(real y, real x) {
  real width = fabs(x), height = fabs(y);
  _Bool steep = height > width;
  real t = (steep ? width : height) / (steep ? height : width);
  // 0 / 0 and infinity / infinity have angles too.
  t = choose(width == height, width == 0 ? 0 : 1, t);
  return copysign(angle_of_ratio(t, steep, signbit(x)), y);
}

// Dividing, unlike multiplying by 1 / pi, gives the special angles exactly.
INLINE real F(__wl_asinpi)(real x) { return F(__nv_asin)(x) / PI.hi; }
INLINE real F(__wl_acospi)(real x) { return F(__nv_acos)(x) / PI.hi; }
INLINE real F(__wl_atanpi)(real x) { return F(__nv_atan)(x) / PI.hi; }
INLINE real F(__wl_atan2pi)(real y, real x) { return F(__nv_atan2)(y, x) / PI.hi; }
