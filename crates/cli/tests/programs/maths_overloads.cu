// The C++ face of the maths library: which overload a call picks, and that the host and the device
// agree on its value. Prints each expression on which they differ.
#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdio>
#include <type_traits>
using namespace std;

template <class T> __host__ __device__ T sine_plus_cosine(T x) {
  T sine, cosine, sine_pi, cosine_pi;
  sincos(x, &sine, &cosine);
  sincospi(x, &sine_pi, &cosine_pi);
  return sine + 2 * cosine + 4 * sine_pi + 8 * cosine_pi;
}

// f is a float, d a double, i an int, u an unsigned, z a complex<float> and w a complex<double>.
#define EXPRESSIONS(X)                                                                             \
  X(float, sin(f)) X(float, std::exp(f)) X(float, ::log(f)) X(float, std::sqrtf(d))                \
  X(double, cos(i)) X(double, std::sqrt(u)) X(double, fabs(i)) X(long, lround(f))                  \
  X(float, pow(f, f)) X(double, pow(f, 2)) X(double, std::pow(i, 3)) X(double, pow(2, f))          \
  X(double, atan2(i, f)) X(double, fmax(f, d)) X(double, fma(f, f, i)) X(float, ldexp(f, i))       \
  X(float, hypot(f, f)) X(float, std::hypot(f, f, f)) X(int, ilogb(f)) X(long long, llrint(d))     \
  X(int, abs(i)) X(float, abs(-f)) X(long, std::abs(i * 1L)) X(long long, llabs(i))                \
  X(float, min(f, 2.5f)) X(double, max(f, d)) X(unsigned, max(i, u)) X(int, min(i, 7))             \
  X(unsigned, umin(i, u)) X(long long, llmax(i, u)) X(size_t, min(sizeof f, size_t(u)))            \
  X(float, max(f * NAN, f)) X(bool, isnan(f)) X(bool, std::isinf(1 / (d - d))) X(bool, signbit(d)) \
  X(float, rsqrt(f)) X(double, rsqrt(d)) X(float, rcbrtf(f)) X(float, exp10(f))                    \
  X(float, erfinv(f / 2)) X(double, erfcinv(d)) X(float, normcdf(f)) X(double, normcdfinv(d))      \
  X(double, erfcx(d)) X(float, j0(f)) X(float, sine_plus_cosine(f)) X(double, sine_plus_cosine(d)) \
  X(float, (z * z).real()) X(float, (z / conj(z)).imag()) X(double, (w / (w * w)).imag())          \
  X(double, (1e200 * w / (2e200 * w)).real()) X(bool, isinf((w / (w - w)).real()))                 \
  X(bool, isinf((complex<double>(INFINITY, NAN) * w).real()))                                      \
  X(float, abs(z)) X(float, arg(z)) X(float, exp(z).imag()) X(double, log(w).real())               \
  X(double, sqrt(w).imag()) X(double, pow(w, w).real()) X(float, tanh(z).real())

#define TEXT(Type, expression) #expression,
const char *texts[] = {EXPRESSIONS(TEXT)};
const int Count = sizeof texts / sizeof *texts;

__host__ __device__ void evaluate(double *out, float f, double d, int i, unsigned u) {
  complex<float> z(f, -0.5f);
  complex<double> w(d, 2);
#define STORE(Type, expression)                                           \
  static_assert(is_same<decltype(expression), Type>::value, #expression); \
  *out++ = expression;
  EXPRESSIONS(STORE)
}

__global__ void kernel(double *out, float f, double d, int i, unsigned u) { evaluate(out, f, d, i, u); }

int main() {
  double on_host[Count], on_device[Count], *out;
  cudaMalloc(&out, sizeof on_device);
  kernel<<<1, 1>>>(out, 1.3f, 0.4, -3, 5);
  evaluate(on_host, 1.3f, 0.4, -3, 5);
  if (cudaMemcpy(on_device, out, sizeof on_device, cudaMemcpyDeviceToHost)) return 1;
  for (int k = 0; k < Count; k++)
    if (!(fabs(on_device[k] - on_host[k]) <= 1e-5 * fabs(on_host[k])))
      printf("%s: %g on the device, %g on the host\n", texts[k], on_device[k], on_host[k]);
}
