// Sines, cosines and tangents, of radians and of half turns.

// quadrant * pi / 2 + r, where |r| is pi / 4 at most, or barely more.
// Only the two low bits of the quadrant count.
typedef struct {
  Pair r;
  ureal quadrant;
} F(Angle);

#if IS_DOUBLE
#include "huge_angle.c"
#else
HELPER Anglef reduce_huge_angle(float x) {
  Angle angle = reduce_huge_angle((double)x);
  return (Anglef){pair((float)angle.r.hi), (unsigned)angle.quadrant};
}
#endif

// pi / 2 in three parts. All are positive, which keeps the sign of a zero angle.
#define HALF_PI_1 PICK(0x1.921fb4p+0f, 0x1.921fb54442d18p+0)
#define HALF_PI_2 PICK(0x1.4442dp-24f, 0x1.1a62633145c06p-54)
#define HALF_PI_3 PICK(0x1.846988p-48f, 0x1.c1cd129024e08p-107)

HELPER F(Angle) reduce_angle(real x) {
  real shifted = fma(x, TWO_OVER_PI, ROUNDER), k = shifted - ROUNDER;
  real exact = fma(k, -HALF_PI_1, x), r = fma(k, -HALF_PI_3, fma(k, -HALF_PI_2, exact));
  // What r lacks. Only tan reads it, so elsewhere these steps vanish.
  Pair second = product(k, -HALF_PI_2), partial = sum(exact, second.hi);
  real lo = ((partial.hi - r) + partial.lo) + fma(k, -HALF_PI_3, second.lo);
  F(Angle) angle = {{r, lo}, to_bits(shifted)};
  if (RARELY(fabs(x) > PICK(0x1p17f, 0x1p40))) angle = reduce_huge_angle(x);
  return angle;
}

typedef struct {
  real sine, cosine;
} F(Point);

HELPER F(Point) rotate(real sine, real cosine, ureal quadrant) {
  _Bool swap = quadrant & 1;
  return (F(Point)){negate_if(swap ? cosine : sine, quadrant >> 1),
                    negate_if(swap ? sine : cosine, (quadrant + 1) >> 1)};
}

HELPER F(Point) on_circle(F(Angle) angle) {
  // Adding zero to the cube makes sin(-0) come out as -0.
  real r = angle.r.hi, square = r * r, cube = fma(square, r, 0);
  real sine = fma(cube, polynomial(SIN, square), r);
  return rotate(sine, fma(square, polynomial(COS, square), 1), angle.quadrant);
}

INLINE real F(__nv_sin)(real x) { return on_circle(reduce_angle(x)).sine; }
INLINE real F(__nv_cos)(real x) { return on_circle(reduce_angle(x)).cosine; }

INLINE void F(__nv_sincos)(real x, real *sine, real *cosine) {
  F(Point) point = on_circle(reduce_angle(x));
  *sine = point.sine;
  *cosine = point.cosine;
}

INLINE real F(__nv_tan)(real x) {
  F(Angle) angle = reduce_angle(x);
#if IS_DOUBLE
  // Double's bound is 2 ulp where float's is 4, so this divides pairs.
  real r = angle.r.hi, lo = angle.r.lo, square = r * r;
  Pair sine = ordered_sum(r, fma(square * r, polynomial(SIN, square), fma(-0.5 * square, lo, lo)));
  Pair cosine = ordered_sum(R(1), fma(square, polynomial(COS, square), -lo * r));
  _Bool swap = angle.quadrant & 1;
  real result = rounded(quotient(swap ? negated(cosine) : sine, swap ? sine : cosine));
  return x == 0 ? x : result;
#else
  F(Point) point = on_circle(angle);
  return point.sine / point.cosine;
#endif
}

HELPER F(Point) on_circle_in_half_turns(real x) {
  real within_turn = fma(rint(R(0.5) * x), -2, x), shifted = fma(within_turn, 2, ROUNDER);
  real r = fma(shifted - ROUNDER, R(-0.5), within_turn), square = r * r;
  real sine = fma(r, PI.hi, r * fma(square, polynomial(SINPI, square), PI.lo));
  F(Point) point = rotate(sine, fma(square, polynomial(COSPI, square), 1), to_bits(shifted));
  // A zero sine has the sign of x, and a zero cosine is positive.
  return (F(Point)){point.sine == 0 ? copysign(0, x) : point.sine, point.cosine + 0};
}

INLINE real F(__nv_sinpi)(real x) { return on_circle_in_half_turns(x).sine; }
INLINE real F(__nv_cospi)(real x) { return on_circle_in_half_turns(x).cosine; }

INLINE void F(__nv_sincospi)(real x, real *sine, real *cosine) {
  F(Point) point = on_circle_in_half_turns(x);
  *sine = point.sine;
  *cosine = point.cosine;
}

INLINE real F(__wl_tanpi)(real x) {
  F(Point) point = on_circle_in_half_turns(x);
  return point.sine / point.cosine;
}
