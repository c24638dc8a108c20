// The maths library has its own accuracy tests. These check what the built-ins add: names, types and widths.
#include "self_check.h"

#define AT_EVERY_PRECISION(name, expected, ...)                      \
  CHECK_NEAR(name(ARGUMENTS(double, __VA_ARGS__)), expected, 1e-13); \
  CHECK_NEAR(name(ARGUMENTS(float, __VA_ARGS__)), expected, 4e-6);   \
  CHECK_NEAR((float)name(ARGUMENTS(half, __VA_ARGS__)), expected, 4e-3)
#define ARGUMENTS(T, x, ...) HIDE((T)x) __VA_OPT__(, HIDE((T)__VA_ARGS__))

TEST(maths) {
  AT_EVERY_PRECISION(exp, 1.8682459574322223, 0.625);
  AT_EVERY_PRECISION(exp2, 1.5422108254079407, 0.625);
  AT_EVERY_PRECISION(exp10, 4.216965034285822, 0.625);
  AT_EVERY_PRECISION(expm1, 0.8682459574322224, 0.625);
  AT_EVERY_PRECISION(log, -0.4700036292457356, 0.625);
  AT_EVERY_PRECISION(log2, -0.6780719051126377, 0.625);
  AT_EVERY_PRECISION(log10, -0.2041199826559248, 0.625);
  AT_EVERY_PRECISION(log1p, 0.48550781578170077, 0.625);
  AT_EVERY_PRECISION(logb, -1, 0.625);
  AT_EVERY_PRECISION(sqrt, 0.7905694150420949, 0.625);
  AT_EVERY_PRECISION(rsqrt, 1.2649110640673518, 0.625);
  AT_EVERY_PRECISION(cbrt, 0.8549879733383485, 0.625);
  AT_EVERY_PRECISION(sin, 0.5850972729404622, 0.625);
  AT_EVERY_PRECISION(cos, 0.8109631195052179, 0.625);
  AT_EVERY_PRECISION(tan, 0.7214844409909045, 0.625);
  AT_EVERY_PRECISION(sinpi, 0.9238795325112867, 0.625);
  AT_EVERY_PRECISION(cospi, -0.3826834323650897, 0.625);
  AT_EVERY_PRECISION(tanpi, -2.4142135623730954, 0.625);
  AT_EVERY_PRECISION(asin, 0.6751315329370317, 0.625);
  AT_EVERY_PRECISION(acos, 0.895664793857865, 0.625);
  AT_EVERY_PRECISION(atan, 0.5585993153435624, 0.625);
  AT_EVERY_PRECISION(asinpi, 0.21490104140827468, 0.625);
  AT_EVERY_PRECISION(acospi, 0.28509895859172535, 0.625);
  AT_EVERY_PRECISION(atanpi, 0.17780768448935277, 0.625);
  AT_EVERY_PRECISION(sinh, 0.666492264456616, 0.625);
  AT_EVERY_PRECISION(cosh, 1.2017536929756063, 0.625);
  AT_EVERY_PRECISION(tanh, 0.5545997223493823, 0.625);
  AT_EVERY_PRECISION(asinh, 0.590143685781959, 0.625);
  AT_EVERY_PRECISION(atanh, 0.7331685343967136, 0.625);
  AT_EVERY_PRECISION(erf, 0.623240882188418, 0.625);
  AT_EVERY_PRECISION(erfc, 0.376759117811582, 0.625);
  AT_EVERY_PRECISION(tgamma, 1.434518848090557, 0.625);
  AT_EVERY_PRECISION(lgamma, 0.3608294954889405, 0.625);
  AT_EVERY_PRECISION(acosh, 0.9624236501192069, 1.5);
  AT_EVERY_PRECISION(round, -3, -2.5);
  AT_EVERY_PRECISION(rint, -2, -2.5);
  AT_EVERY_PRECISION(floor, -3, -2.5);
  AT_EVERY_PRECISION(ceil, 3, 2.5);
  AT_EVERY_PRECISION(trunc, -2, -2.5);
  AT_EVERY_PRECISION(pow, 1.2884187516294856, 1.5, 0.625);
  AT_EVERY_PRECISION(powr, 1.2884187516294856, 1.5, 0.625);
  AT_EVERY_PRECISION(hypot, 1.625, 1.5, 0.625);
  AT_EVERY_PRECISION(atan2, 1.176005207095135, 1.5, 0.625);
  AT_EVERY_PRECISION(atan2pi, 0.3743340836219976, 1.5, 0.625);
  AT_EVERY_PRECISION(fmod, 0.25, 1.5, 0.625);
  AT_EVERY_PRECISION(fdim, 0.875, 1.5, 0.625);
  AT_EVERY_PRECISION(remainder, -1, 5, 3);
  AT_EVERY_PRECISION(maxmag, -2, -2, 1);
  AT_EVERY_PRECISION(minmag, 1, -2, 1);
  AT_EVERY_PRECISION(copysign, -2, 2, -1);
  AT_EVERY_PRECISION(fmin, 1, NAN, 1);
  AT_EVERY_PRECISION(fmax, 2, 2, 1);
}

TEST(second_results) {
  int3 exponents;
  CHECK_ALL(frexp(HIDE((float3)(8, -0.75f, 0)), &exponents) == (float3)(0.5f, -0.75f, 0));
  CHECK_ALL(exponents == (int3)(4, 0, 0));
  local double2 whole;
  CHECK_ALL(modf(HIDE((double2)(-2.25, INFINITY)), &whole) == (double2)(-0.25, 0));
  CHECK_ALL(whole == (double2)(-2, INFINITY));
  half floor;
  CHECK(fract(HIDE(-0x1p-20h), &floor) == 0x1.ffcp-1h && floor == -1);
  global int *number = memory + get_group_id(0);
  CHECK(remquo(HIDE(-100.0f), HIDE(3.0f), number) == -1 && *number == -33);
  CHECK(lgamma_r(HIDE(-0.5f), number) > 1.26f && *number == -1);
  float cosine;
  CHECK_NEAR(sincos(HIDE(M_PI_F / 6), &cosine), 0.5f, 1e-6f);
  CHECK_NEAR(cosine * cosine, 0.75f, 1e-6f);
}

TEST(integer_arguments_and_neighbours) {
  CHECK_ALL(ldexp(HIDE((float2)(1, -3)), 4) == (float2)(16, -48));
  CHECK_NEAR(pown(HIDE(-2.0), 3) + rootn(HIDE(-27.0f), 3), -11, 1e-5);
  CHECK_ALL(ilogb(HIDE((half4)(0x1p-24h, 9, 0, NAN))) == (int4)(-24, 3, FP_ILOGB0, FP_ILOGBNAN));
  CHECK_ALL(nextafter(HIDE((half4)(0, 1, -1, INFINITY)), (half4)(-1, 2, 0, 0)) ==
            (half4)(-0x1p-24h, 0x1.004p0h, -0x1.ffcp-1h, HALF_MAX));
  CHECK(isnan(nan(HIDE(1u))) && isnan(nan(HIDE(1ul))));
}

TEST(rough_forms) {
  const float x = HIDE(0.7f);
  CHECK_NEAR(native_exp(x) + native_exp2(x) + native_exp10(x), half_exp(x) + half_exp2(x) + half_exp10(x), 1e-3f);
  CHECK_NEAR(native_log(x) + native_log2(x) + native_log10(x), log(x) + log2(x) + log10(x), 1e-3f);
  CHECK_NEAR(native_sin(x) + native_cos(x) + native_tan(x), half_sin(x) + half_cos(x) + tan(x), 1e-3f);
  CHECK_NEAR(native_powr(x, 3.0f) * native_rsqrt(x) * native_sqrt(x), native_divide(x * x, native_recip(x)), 1e-3f);
}

TEST(common) {
  CHECK_ALL(as_uint4(sign(HIDE((float4)(-3, -0.0f, NAN, 1e-40f)))) == as_uint4((float4)(-1, -0.0f, 0, 1)));
  CHECK_ALL(step(1.0f, HIDE((float3)(0, 1, 2))) == (float3)(0, 1, 1));
  CHECK_ALL(smoothstep(2.0, 6.0, HIDE((double4)(0, 3, 4, 9))) == (double4)(0, 0.15625, 0.5, 1));
  CHECK_ALL(mix(HIDE((half2)(2, 8)), (half2)4, 0.25h) == (half2)(2.5h, 7));
  CHECK_ALL(clamp(HIDE((float3)(NAN, 0.5f, 3)), 0.0f, 1.0f) == (float3)(0, 0.5f, 1));
  CHECK_NEAR(degrees(radians(HIDE(30.0f)) + M_PI_F), 210, 1e-4f);
}

TEST(geometry) {
  CHECK(dot(HIDE((float4)(1, 2, 3, 4)), (float4)(5, 6, 7, 8)) == 70);
  CHECK_ALL(cross(HIDE((double4)(1, 2, 3, 9)), (double4)(4, 5, 6, 9)) == (double4)(-3, 6, -3, 0));
  CHECK(distance(HIDE((half2)(1000, 0)), (half2)(0, 750)) == 1250 && fast_length(HIDE((float3)(2, 3, 6))) == 7);
  for (int exponent = -149; exponent <= 125; exponent += HIDE(2)) {
    float2 p = ldexp((float2)(3, -4), exponent);
    CHECK(length(p) == ldexp(5.0f, exponent) && fast_distance(normalize(p), (float2)(0.6f, -0.8f)) < 1e-6f);
  }
  CHECK(length(HIDE((double2)(0x3p1020, 0x4p1020))) == 0x5p1020);
  CHECK(length(HIDE((double2)(0x3p-1074, 0x4p-1074))) == 0x5p-1074);
  CHECK_ALL(normalize(HIDE((float3)(-INFINITY, 5, 0))) == (float3)(-1, 0, 0));
  CHECK_ALL(normalize(HIDE((float2)0)) == 0 && fast_normalize(HIDE((float2)0)) == 0);
  CHECK_ALL(isnan(normalize(HIDE((float2)(NAN, 1)))));
}

TEST(relations) {
  const float4 x = HIDE((float4)(NAN, -INFINITY, 1e-40f, 1));
  CHECK_ALL(isnan(x) == (int4)(-1, 0, 0, 0) && isinf(x) == (int4)(0, -1, 0, 0) && isnormal(x) == (int4)(0, 0, 0, -1));
  CHECK_ALL(islessgreater(x, (float4)1) == (int4)(0, -1, -1, 0) && isnotequal(x, x) == (int4)(-1, 0, 0, 0));
  CHECK(isnan(x.x) == 1 && isfinite(x.z) == 1 && isunordered(x.x, x.w) == 1 && signbit(HIDE(-0.0)) == 1);
  CHECK_ALL(signbit(HIDE((half2)(-0.0h, 1))) == (short2)(-1, 0));
  CHECK(any(HIDE((char3)(0, 1, -1))) == 1 && all(HIDE((long2)(-1, 1))) == 0 && any(HIDE(1)) == 0);
  CHECK(select(1, 2, HIDE(4u)) == 2 && bitselect(HIDE(1.0f), -5.0f, -0.0f) == -1);
  CHECK_ALL(select((float2)1, (float2)2, HIDE((uint2)(4, 1u << 31))) == (float2)(1, 2));
  CHECK_ALL(shuffle(HIDE((char4)(1, 2, 3, 4)), HIDE((uchar2)(7, 0))) == (char2)(4, 1));
  CHECK_ALL(shuffle2(HIDE((double2)(1, 2)), (double2)(3, 4), HIDE((ulong4)(3, 0, 6, 1))) == (double4)(4, 1, 3, 2));
}
