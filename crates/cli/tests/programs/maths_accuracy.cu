// Every maths function on the device, against the host's long double, in float and in double.
// Prints only the failures. Given a number of samples, and perhaps one function's name, it prints
// the largest error of each.
#include <cstdio>
#include <cstring>
#include <vector>

#include "maths_functions.h"
#include "maths_samples.h"

bool verbose;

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
  std::vector<Sample<T>> samples = make_samples<T>(f.x, f.y, count);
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
