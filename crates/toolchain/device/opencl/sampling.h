// Turns a sampler and coordinates into a colour.
#pragma once
#include "texel.h"

#define ADDRESSING_BITS 0xe
#define EXACT_TEXEL (CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST)

// Where a read falls. The first `axes` axes are sampled; an array's layer is already in `first.z`.
typedef struct {
  // The texel, or for a linear filter the lowest corner and the highest one, with the weight of the highest.
  int3 first, second;
  float3 weight;
  int axes;
  uint sampler;
} Footprint;

HELPER Footprint footprint(Image image, uint sampler, int axes, int3 at, int layer) {
  at.z = axes == 3 ? at.z : MIN(MAX(layer, 0), image->depth - 1);
  return (Footprint){at, at, (float3)0, axes, sampler & ~CLK_FILTER_LINEAR};
}

// Far coordinates and NaN stay outside the image, and inside the range of an int.
HELPER int to_index(float whole) { return FMIN(FMAX(whole, -0x1p30f), 0x1p30f); }

// The coordinate in texels.
HELPER float unnormalize(uint sampler, float s, int size) {
  if (!(sampler & CLK_NORMALIZED_COORDS_TRUE)) return s;
  if ((sampler & ADDRESSING_BITS) == CLK_ADDRESS_REPEAT) s -= FLOOR(s);
  if ((sampler & ADDRESSING_BITS) == CLK_ADDRESS_MIRRORED_REPEAT) s = FABS(s - 2 * RINT(0.5f * s));
  return s * size;
}

HELPER int wrap(uint sampler, int index, int size) {
  if ((sampler & ADDRESSING_BITS) != CLK_ADDRESS_REPEAT) return index;
  return index < 0 ? index + size : index >= size ? index - size : index;
}

HELPER Footprint footprint(Image image, uint sampler, int axes, float3 at, float layer) {
  Footprint place = footprint(image, sampler, axes, (int3)0, to_index(RINT(layer)));
  place.sampler = sampler;
  UNROLLED_FOR(axis, 3) {
    if (axis >= axes) continue;
    int size = size_of(image)[axis];
    float u = unnormalize(sampler, at[axis], size) - (sampler & CLK_FILTER_LINEAR ? 0.5f : 0.0f);
    int index = to_index(FLOOR(u));
    place.first[axis] = wrap(sampler, index, size);
    place.second[axis] = wrap(sampler, index + 1, size);
    place.weight[axis] = u - FLOOR(u);
  }
  return place;
}

// The channels of a texel. Every mode clamps the address, so a stray read is harmless; the border's channels are zero.
HELPER uint4 fetch(Image image, Footprint place, int3 at) {
  bool outside = false;
  UNROLLED_FOR(axis, 3) {
    if (axis >= place.axes) continue;
    int inside = MIN(MAX((int)at[axis], 0), size_of(image)[axis] - 1);
    outside |= inside != at[axis];
    at[axis] = inside;
  }
  uint4 channels = load_channels(image, at);
  return outside && (place.sampler & ADDRESSING_BITS) == CLK_ADDRESS_CLAMP ? (uint4)0 : channels;
}

HELPER float4 blend(Image image, Footprint place) {
  float4 sum = 0;
  // A loop keeps the code of a fetch from appearing up to eight times.
  _Pragma("nounroll") for (int corner = 0; corner < 1 << place.axes; corner++) {
    int3 at = place.first;
    float weight = 1;
    UNROLLED_FOR(axis, 3) {
      if (axis >= place.axes) continue;
      bool high = corner >> axis & 1;
      at[axis] = high ? place.second[axis] : place.first[axis];
      weight *= high ? place.weight[axis] : 1 - place.weight[axis];
    }
    sum = FMA((float4)weight, decode_real(image, fetch(image, place, at)), sum);
  }
  return sum;
}

HELPER float4 sample_float(Image image, Footprint place) {
  bool linear = place.sampler & CLK_FILTER_LINEAR;
  return arrange(linear ? blend(image, place) : decode_real(image, fetch(image, place, place.first)), image->read);
}
HELPER half4 sample_half(Image image, Footprint place) { return CONVERT(half4, sample_float(image, place)); }
HELPER float sample_depth(Image image, Footprint place) { return sample_float(image, place).x; }
HELPER uint4 sample_uint(Image image, Footprint place) {
  return arrange(fetch(image, place, place.first), image->read);
}
HELPER int4 sample_int(Image image, Footprint place) { return extend_sign(image, sample_uint(image, place)); }
