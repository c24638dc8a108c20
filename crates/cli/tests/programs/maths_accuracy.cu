// Every maths function on the device, against the host's long double, in float and in double.
// Prints only the failures. Given a number of samples, and perhaps one function's name, it prints
// the largest error of each.
#include <cstdio>
#include <cstring>
#include <limits>
#include <random>
#include <vector>

#include "maths_functions.h"

bool verbose;

template <class T> using Limits = std::numeric_limits<T>;
template <class T> struct Sample { T x, y, result; };
struct Range {
  Range(double low = 0, double high = 0) : low(low), high(high) {}
  double low, high;
};

// With no ulps allowed, the result must be the rounded reference.
struct Function {
  const char *name;
  Real (*reference)(Real x, Real y);
  Range x, y;
  double ulps;
};

template <class T, class Device> __global__ void evaluate(Sample<T> *samples, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) samples[i].result = Device::at(samples[i].x, samples[i].y);
}

template <class T> std::vector<T> special_values() {
  std::vector<T> values;
  for (T v : {T(0), Limits<T>::denorm_min(), Limits<T>::min(), Limits<T>::epsilon(), T(0.25), T(0.5),
              T(1) - Limits<T>::epsilon() / 2, T(1), T(1) + Limits<T>::epsilon(), T(1.5), T(2), T(2.5),
              T(3), T(8), T(M_PI / 2), T(M_PI), 1 / Limits<T>::epsilon() + 1, Limits<T>::max(),
              // The double that is closest to a multiple of pi / 2, and the float.
              T(0x16ac5b262ca1ffp+797), T(0x1.f37c8ap+95),
              Limits<T>::infinity(), Limits<T>::quiet_NaN()})
    values.insert(values.end(), {v, -v});
  return values;
}

// Often even over the range. Otherwise of any magnitude, or where errors tend to grow: at or near
// an integer, near zero, or near a multiple of pi / 2.
template <class T> T draw(std::mt19937_64 &random, Range range) {
  auto unit = [&] { return std::ldexp(Real(random()), -64); };
  Real even = range.low + (range.high - range.low) * unit();
  Real nearby = std::ldexp(2 * unit() - 1, -int(random() % Limits<T>::digits));
  unsigned long long bits = random();
  T any;
  std::memcpy(&any, &bits, sizeof any);
  switch (random() % 10) {
    case 0: case 1: return any;
    case 2: return T(std::rint(even) + nearby);
    case 3: return T(nearby * even);
    case 4: return T(std::rint(even));
    case 5: return T(std::rint(1 / nearby) * M_PIl / 2);
    default: return T(even);
  }
}

template <class T> std::vector<Sample<T>> make_samples(const Function &f, size_t count) {
  std::vector<Sample<T>> samples;
  for (T x : special_values<T>())
    for (T y : f.y.low == f.y.high ? std::vector<T>{0} : special_values<T>())
      samples.push_back({x, y, 0});
  std::mt19937_64 random(1);
  while (samples.size() < count) samples.push_back({draw<T>(random, f.x), draw<T>(random, f.y), 0});
  return samples;
}

template <class T> double error_in_ulps(T got, Real want, bool exact) {
  if (std::isnan(want) || std::isnan(got)) return std::isnan(want) == std::isnan(got) ? 0 : INFINITY;
  if (want == 0 && got == 0) return std::signbit(want) == std::signbit(got) ? 0 : INFINITY;
  if (got == T(want) && (exact || std::isinf(got))) return 0;
  if (want == 0) return INFINITY;
  int exponent = std::max(std::ilogb(want) + 1, Limits<T>::min_exponent);
  Real value = std::isinf(got) ? std::ldexp(Real(got > 0 ? 1 : -1), Limits<T>::max_exponent) : got;
  return std::isinf(want) ? INFINITY : std::ldexp(std::fabs(value - want), Limits<T>::digits - exponent);
}

bool is_simple(Real v) { return std::fabs(v) < 1e7 && 4 * v == std::rint(4 * v); }

template <class T> bool judge(const Function &f, const std::vector<Sample<T>> &samples) {
  double worst = 0;
  Sample<T> at = {};
  for (Sample<T> s : samples) {
    Real want = f.reference(s.x, s.y);
    double error = error_in_ulps(s.result, want, f.ulps == 0);
    if (std::fabs(s.result - want) < absolute_bound(f.name, s.x, order(s.y))) continue;
    // Programs count on pow(10, 2), cbrt(27), erfc(0) and the like.
    if (is_simple(s.x) && is_simple(s.y) && is_simple(want) && s.result != want) error = INFINITY;
    if (error > worst) worst = error, at = s;
  }
  if (worst <= f.ulps && !verbose) return true;
  printf("%s, %s: %.2f ulp", f.name, sizeof(T) == 4 ? "float" : "double", worst);
  if (worst > f.ulps)
    printf(" FAILED: (%a, %a) gave %a, not %La", at.x, at.y, at.result, f.reference(at.x, at.y));
  printf("\n");
  return worst <= f.ulps;
}

template <class T, class Device> bool check(const Function &f, size_t count) {
  std::vector<Sample<T>> samples = make_samples<T>(f, count);
  size_t bytes = samples.size() * sizeof(Sample<T>);
  Sample<T> *on_device;
  cudaMalloc(&on_device, bytes);
  cudaMemcpy(on_device, samples.data(), bytes, cudaMemcpyHostToDevice);
  evaluate<T, Device><<<(samples.size() + 127) / 128, 128>>>(on_device, samples.size());
  cudaError_t status = cudaMemcpy(samples.data(), on_device, bytes, cudaMemcpyDeviceToHost);
  cudaFree(on_device);
  return judge(f, samples) && status == cudaSuccess;
}

int main(int argc, char **argv) {
  verbose = argc > 1;
  size_t count = verbose ? atol(argv[1]) : 10000;
  int failures = 0;
#define CHECK_AS(Precision, name, reference, ulps, x_range, y_range)        \
  {                                                                         \
    using T = Precision;                                                    \
    auto exact = [](Real x, Real y) -> Real { return reference; };          \
    Function function = {#name, exact, Range x_range, Range y_range, ulps}; \
    failures += !check<T, device::test_##name>(function, count);            \
  }
#define CHECK(name, call, reference, float_ulps, double_ulps, x_range, y_range) \
  if (argc < 3 || !strcmp(argv[2], #name)) {                                    \
    CHECK_AS(float, name, reference, float_ulps, x_range, y_range)              \
    CHECK_AS(double, name, reference, double_ulps, x_range, y_range)            \
  }
  FUNCTIONS(CHECK)
  return failures != 0;
}
