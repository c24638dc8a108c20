// Every 8-bit float has the value that its fields say, and the numbers between two round to the nearer.
#include <cuda_fp8.h>

#include "expect.h"

template <class Small> __host__ __device__ float value_of(int bits) {
  Small small;
  small.__x = bits;
  return float(small);
}

template <class Small, int fraction, int largest> __host__ __device__ void check(int bits) {
  const int exponent = bits >> fraction, digits = bits % (1 << fraction) + (exponent ? 1 << fraction : 0);
  const float value = ldexpf(digits, max(exponent, 1) - fraction - (63 >> fraction));
  EXPECT(value_of<Small>(bits) == value && value_of<Small>(bits | 0x80) == -value);
  EXPECT(Small(value).__x == bits && Small(-double(value)).__x == (bits | 0x80));
  const float middle = bits == largest ? 1e30f : (value + value_of<Small>(bits + 1)) / 2;
  const int next = min(bits + 1, largest);
  EXPECT(Small(nextafterf(middle, 0)).__x == bits && Small(middle * (1 + 1e-12)).__x == next);
  EXPECT(Small(middle).__x == (bits % 2 ? next : bits));
}

__host__ __device__ void check_both(int bits) {
  check<__nv_fp8_e4m3, 3, 0x7e>(bits);
  if (bits <= 0x7b) check<__nv_fp8_e5m2, 2, 0x7b>(bits);
}

__global__ void kernel() { check_both(threadIdx.x); }

int main() {
  for (int bits = 0; bits < 0x7f; bits++) check_both(bits);
  kernel<<<1, 0x7f>>>();
  EXPECT(__nv_cvt_float_to_fp8(-1e6f, __NV_NOSAT, __NV_E5M2) == 0xfc && isinf(value_of<__nv_fp8_e5m2>(0xfc)));
  EXPECT(isnan(value_of<__nv_fp8_e4m3>(__nv_cvt_float_to_fp8(465, __NV_NOSAT, __NV_E4M3))));
  const float4 four(__nv_fp8x4_e4m3(make_float4(1, -2, 0.5f, 1000)));
  EXPECT(four.x == 1 && four.y == -2 && four.z == 0.5f && four.w == 448 && int(__nv_fp8_e5m2(-7)) == -7);
  return finish();
}
