// OpenCL C's maths functions against the host's long double: at the special values, at every half, and at a seeded
// sample of floats and doubles. Prints only the failures.
#include <climits>
#include <string>

#include "../opencl_api/check.h"
#include "../programs/maths_samples.h"

typedef _Float16 Half;

template <> struct Limits<Half> {
  static constexpr int digits = 11, min_exponent = -13, max_exponent = 16;
  static Half denorm_min() { return 0x1p-24; }
  static Half min() { return 0x1p-14; }
  static Half epsilon() { return 0x1p-10; }
  static Half max() { return 65504; }
  static Half infinity() { return INFINITY; }
  static Half quiet_NaN() { return NAN; }
};

// Correct rounding, but for an error in the reference or in a wider intermediate result.
const double ROUNDED = 0.501;

// The bounds are in ulps. With none allowed, the result must be the rounded reference.
struct Function {
  const char *call;
  Real (*reference)(Real x, Real y);
  double ulps, half_ulps = std::min(ulps, ROUNDED);
};

int whole(Real y) { return fabsl(y) < 2e9 ? int(y) : 3; }

Real exact_sinpi(Real x) {
  Real turn = remainderl(x, 2), folded = fabsl(turn) > 0.5 ? copysignl(1, turn) - turn : turn;
  return folded == 0 ? copysignl(0, x) : sinl(M_PIl * folded);
}

Real exact_cospi(Real x) { return exact_sinpi(0.5 - fabsl(remainderl(x, 2))); }

template <class T> Real exact_nextafter(Real x, Real y) {
  if (std::isunordered(x, y) || x == y) return x == y ? y : NAN;
  if (std::isinf(x)) return copysignl(Limits<T>::max(), x);
  int exponent;
  bool shrinks_from_power = fabsl(frexpl(x, &exponent)) == 0.5 && (x < y) == (x < 0);
  exponent = std::max(x == 0 ? INT_MIN : exponent - shrinks_from_power, Limits<T>::min_exponent);
  Real next = x + ldexpl(x < y ? 1 : -1, exponent - Limits<T>::digits);
  return next == 0 ? copysignl(0, x) : next;
}

#define ROW(call, reference, ...) {#call, [](Real x, Real y) -> Real { return reference; }, __VA_ARGS__}
#define UNARY(name, ulps) ROW(name(x), name##l(x), ulps)
#define BINARY(name, ulps) ROW(name(x, y), name##l(x, y), ulps)

// The bounds are the specification's. `n` is whole(y); `real` and `integer` take second results.
template <class T> std::vector<Function> functions() {
  return {
      ROW(x + y, x + y, ROUNDED), ROW(x * y, x * y, ROUNDED), ROW(x / y, x / y, ROUNDED),
      ROW(fma(x, y, -x), fmal(x, y, -x), ROUNDED), UNARY(sqrt, ROUNDED), BINARY(fdim, ROUNDED),
      UNARY(fabs, 0), UNARY(floor, 0), UNARY(ceil, 0), UNARY(trunc, 0), UNARY(rint, 0), UNARY(round, 0),
      UNARY(logb, 0), BINARY(copysign, 0), BINARY(fmod, 0), BINARY(remainder, 0),
      // Adding zero hides which of two zeros is chosen.
      ROW(fmin(x, y) + 0, fminl(x, y) + 0, 0), ROW(minmag(x, y) + 0, fminmagl(x, y) + 0, 0),
      ROW(fmax(x, y) + 0, fmaxl(x, y) + 0, 0), ROW(maxmag(x, y) + 0, fmaxmagl(x, y) + 0, 0),
      ROW(nextafter(x, y), exact_nextafter<T>(x, y), 0), ROW(ldexp(x, n), ldexpl(x, whole(y)), 0),
      ROW(ilogb(x), std::isnan(x) ? INT_MAX : ilogbl(x), 0),
      ROW(frexp(x, &integer), exact_frexp(x, 1), 0), ROW((frexp(x, &integer), integer), exact_frexp(x, -1), 0),
      ROW(modf(x, &real), modfl(x, &y), 0), ROW((modf(x, &real), real), truncl(x), 0),
      ROW(fract(x, &real), exact_fract<T>(x, exact_nextafter<T>(1, 0)), 0), ROW((fract(x, &real), real), floorl(x), 0),
      ROW((remquo(x, y, &integer), integer), exact_quotient_bits(x, y), 0),

      UNARY(exp, 3), UNARY(exp2, 3), UNARY(exp10, 3), UNARY(expm1, 3),
      UNARY(log, 3), UNARY(log2, 3), UNARY(log10, 3), UNARY(log1p, 2),
      BINARY(pow, 16), ROW(powr(x, y), exact_powr(x, y), 16), ROW(pown(x, n), powl(x, whole(y)), 16),
      ROW(rootn(x, n), exact_rootn(x, whole(y)), 16), ROW(rsqrt(x), 1 / sqrtl(x), 2), UNARY(cbrt, 2), BINARY(hypot, 4),

      UNARY(sin, 4), UNARY(cos, 4), UNARY(tan, 5), UNARY(asin, 4), UNARY(acos, 4), UNARY(atan, 5), BINARY(atan2, 6),
      ROW(sincos(x, &real), sinl(x), 4), ROW((sincos(x, &real), real), cosl(x), 4),
      ROW(sinpi(x), exact_sinpi(x), 4), ROW(cospi(x), exact_cospi(x), 4), ROW(tanpi(x), exact_sinpi(x) / exact_cospi(x), 6),
      ROW(asinpi(x), asinl(x) / M_PIl, 5), ROW(acospi(x), acosl(x) / M_PIl, 5), ROW(atanpi(x), atanl(x) / M_PIl, 5),
      ROW(atan2pi(x, y), atan2l(x, y) / M_PIl, 6),
      ROW(degrees(x), x * 180 / M_PIl, 2, 2), ROW(radians(x), x * M_PIl / 180, 2, 2),

      UNARY(sinh, 4), UNARY(cosh, 4), UNARY(tanh, 5), UNARY(asinh, 4), UNARY(acosh, 4), UNARY(atanh, 5),
      UNARY(erf, 16), UNARY(erfc, 16), UNARY(tgamma, 16),
      ROW(lgamma(fabs(x)), lgammal(fabsl(x)), 16), ROW((lgamma_r(x, &integer), integer), exact_gamma_sign(x), 0),
  };
}

// One kernel for all functions takes far less time to build than one for each.
cl_kernel kernel_for(const char *type, const std::vector<Function> &functions) {
  std::string source = R"(
    #pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void evaluate(global T (*samples)[3], int function) {
      global T *sample = samples[get_global_id(0)];
      T x = sample[0], y = sample[1], real;
      int n = fabs((double)y) < 2e9 ? (int)y : 3, integer;
  )";
  for (size_t i = 0; i < functions.size(); i++)
    source += "if (function == " + std::to_string(i) + ") sample[2] = " + functions[i].call + ";\n";
  return kernel_of(built((source + "}").c_str(), (std::string("-DT=") + type).c_str()), "evaluate");
}

template <class T> void judge(const char *type, const Function &function, const std::vector<Sample<T>> &samples) {
  double bound = sizeof(T) == sizeof(Half) ? function.half_ulps : function.ulps;
  for (auto [x, y, result] : samples) {
    Real want = function.reference(x, y);
    if (error_in_ulps(result, want, bound == 0) <= bound) continue;
    printf("%s, %s: (%La, %La) gave %La, not %La\n", function.call, type, Real(x), Real(y), Real(result), want);
    return;
  }
}

template <class T> void check(const char *type, std::vector<Sample<T>> samples) {
  std::vector<Function> all = functions<T>();
  size_t count = samples.size(), bytes = count * sizeof(Sample<T>);
  cl_kernel kernel = kernel_for(type, all);
  cl_mem buffer = MADE(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, samples.data(), &status));
  set_object(kernel, 0, buffer);
  for (cl_uint i = 0; i < all.size(); i++) {
    OK(clSetKernelArg(kernel, 1, sizeof i, &i));
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, NO_EVENTS));
    OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, samples.data(), NO_EVENTS));
    judge(type, all[i], samples);
  }
}

static void test(void) {
  const size_t HALVES = 1 << 16, PAIRS_OF_SPECIAL_VALUES = 1 << 11, SAMPLES = 1 << 14;
  const Range usual(-9, 9);
  auto halves = make_samples<Half>(usual, usual, PAIRS_OF_SPECIAL_VALUES + HALVES);
  for (size_t bits = 0; bits < HALVES; bits++) halves.rbegin()[bits].x = __builtin_bit_cast(Half, cl_half(bits));
  check("half", halves);
  check("float", make_samples<float>(usual, usual, SAMPLES));
  check("double", make_samples<double>(usual, usual, SAMPLES));
}
