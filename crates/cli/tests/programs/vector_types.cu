// The layout of the vector types, whole-vector copies, and loads and stores with hints.
#include "expect.h"

#define LAYOUT(T, size, alignment) static_assert(sizeof(T) == size && alignof(T) == alignment, #T)
LAYOUT(char3, 3, 1);
LAYOUT(uchar4, 4, 4);
LAYOUT(short4, 8, 8);
LAYOUT(float2, 8, 8);
LAYOUT(float3, 12, 4);
LAYOUT(int4, 16, 16);
LAYOUT(double2, 16, 16);
LAYOUT(double4, 32, 16);

const int Count = 100;

__global__ void reverse(const float4 *in, float4 *out, double4 *wide) {
  __shared__ float4 staged[Count];
  const int i = threadIdx.x;
  staged[i] = in[i];
  __syncthreads();
  float4 value = staged[Count - 1 - i];
  value.z += 0.5f;
  out[i] = value;
  double4 other = wide[i];
  other.w += value.x;
  wide[i] = other;

  EXPECT(__ldg(&in[i]).w == 3 && __ldg(&in[i].x) == i && __ldcs(&in[i]).y == 1 && __ldcg(&in[i].z) == 2);
  __stcs(&wide[i].x, 1);
  __stcg((double2 *)&wide[i].z, make_double2(2, other.w));
  EXPECT(__isShared(staged) && __isGlobal(in) && !__isShared(in));
  EXPECT(__cvta_shared_to_generic(__cvta_generic_to_shared(staged + i)) == staged + i);
}

int main() {
  float4 *in = managed<float4>(Count), *out = managed<float4>(Count);
  double4 *wide = managed<double4>(Count);
  for (int i = 0; i < Count; i++) in[i] = make_float4(i, 1, 2, 3), wide[i] = make_double4(0, 5, 0, i);
  reverse<<<1, Count>>>(in, out, wide);
  const int status = finish();
  for (int i = 0; i < Count; i++) {
    EXPECT(out[i].x == Count - 1 - i && out[i].y == 1 && out[i].z == 2.5f && out[i].w == 3);
    EXPECT(wide[i].x == 1 && wide[i].y == 5 && wide[i].z == 2 && wide[i].w == Count - 1);
  }
  return status;
}
