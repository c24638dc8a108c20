// flags: -std=c++20
// The C and C++ libraries inside kernels.
#include <algorithm>
#include <array>
#include <complex>
#include <cuComplex.h>
#include <iostream>
#include <math_constants.h>

#include "expect.h"

struct Shape {
  __device__ virtual int corners() const = 0;
  __device__ virtual ~Shape() {}
};
struct Square : Shape {
  __device__ int corners() const override { return 4; }
};

__global__ void kernel() {
  Shape *shape = opaque<Shape *>(new Square);
  EXPECT(shape->corners() == 4);
  delete shape;

  char *bytes = (char *)std::malloc(opaque(8));
  std::array<char, 8> copy;
  memset(bytes, 3, opaque(8));
  memcpy(copy.data(), bytes, opaque(8));
  EXPECT(std::max(copy[7], char(1)) == 3);
  free(bytes);

  const std::complex<float> z(opaque(3.f), 4.f);
  EXPECT(z * z == std::complex<float>(-7, 24) && z * z / z == z);
  const cuDoubleComplex w = make_cuDoubleComplex(opaque(3.0), 4);
  EXPECT(cuCabs(w) == 5 && fabs(cuCimag(cuCdiv(cuCmul(w, w), w)) - 4) < 1e-14);
  EXPECT(isinf(CUDART_INF_F) && isnan(CUDART_NAN) && float(CUDART_PI) == CUDART_PI_F);

  const long long before = clock64();
  assert(clock64() >= before);
}

int main() {
  kernel<<<1, 2>>>();
  return finish();
}
