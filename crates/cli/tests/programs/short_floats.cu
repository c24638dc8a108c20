// half and bfloat16: the host's software and the device's instructions agree, and both give known values.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "expect.h"

#define H __half_as_ushort
#define B __bfloat16_as_ushort

__host__ __device__ void known_values(float one) {
  EXPECT(H(__float2half(2049 * one)) == 0x6800 && H(__float2half_ru(2049 * one)) == 0x6801);
  EXPECT(H(__float2half(65520 * one)) == 0x7c00 && H(__float2half_rz(1e9f * one)) == 0x7bff);
  EXPECT(H(__float2half_rd(-1e-30f * one)) == 0x8001 && H(__float2half(NAN * one)) == 0x7fff);
  EXPECT(H(__double2half(2049.0000001 * one)) == 0x6801 && B(__ll2bfloat16_rn((257ll << 54) + int(one))) == 0x5e81);
  EXPECT(__half2int_rd(-2.5f * one) == -3 && __half2short_rn(65504 * one) == 32767 && __half2uint_rz(-one) == 0);
  EXPECT(H(__hmin(half(0 * one), half(-0.0f))) == 0x8000 && __hmax(half(NAN), half(one)) == half(1));
  EXPECT(__hisnan(__hmax_nan(half(NAN), half(one))) && __hisinf(-half(one) / half(0)) == -1);
  EXPECT(__hadd_sat(half(one), half(one)) == half(1) && __hfma_relu(half(-one), half(2), half(1)) == half(0));
  nv_bfloat162 pair = __floats2bfloat162_rn(one, 3);
  const nv_bfloat162 before = pair++;
  pair *= before;
  EXPECT(__bfloat1622float2(__lowhigh2highlow(pair)).x == 12 && __hlt2_mask(pair, {5, 5}) == 0xffff);
  EXPECT(float(nv_bfloat16(half(one / 4))) == 0.25f && int(half(7.9f * one)) == 7);
}

template <class T> __host__ __device__ unsigned digest(unsigned seed) {
  unsigned short bits[4] = {(unsigned short)seed, (unsigned short)(seed * 40503u >> 7), (unsigned short)(seed * 77u)};
  T v[3];
  memcpy((void *)v, bits, sizeof v);
  const unsigned any = seed * 2654435761u;
  float wide;
  memcpy(&wide, &any, sizeof wide);
  const T results[] = {v[0] + v[1], v[0] * v[1], v[0] / v[2], __hfma(v[0], v[1], v[2]), __hmin(v[0], v[2]), T(wide), T(any)};
  unsigned sum = 0;
  for (const T &result : results) {
    memcpy(bits + 3, &result, sizeof result);
    sum = sum * 31 + bits[3];
  }
  return sum;
}

__global__ void digests(uint2 *out) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = {digest<half>(i), digest<nv_bfloat16>(i)};
}

__global__ void device_only(half2 *halves, nv_bfloat16 *bfloats) {
  const half mine = threadIdx.x, across = __shfl_xor_sync(~0u, mine, 1);
  EXPECT(int(across) == (threadIdx.x ^ 1) && hsqrt(mine * mine) == mine && h2exp2(half2(3, 4)) == half2(8, 16));
  atomicAdd(halves, half2(1, 2));
  atomicAdd(bfloats + 1, 3);
  if (threadIdx.x == 0) known_values(opaque(1.0f));
}

int main() {
  known_values(1);
  const unsigned Count = 1 << 16;
  uint2 *out = managed<uint2>(Count);
  half2 *halves = managed<half2>();
  nv_bfloat16 *bfloats = managed<nv_bfloat16>(2);
  digests<<<Count / 256, 256>>>(out);
  device_only<<<1, 32>>>(halves, bfloats);
  const int status = finish();
  unsigned wrong = 0;
  for (unsigned i = 0; i < Count; i++) wrong += out[i].x != digest<half>(i) || out[i].y != digest<nv_bfloat16>(i);
  EXPECT(wrong == 0 && *halves == half2(32, 64) && float(bfloats[0]) == 0 && float(bfloats[1]) == 96);
  return status;
}
