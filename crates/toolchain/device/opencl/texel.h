// Reads and writes one texel, in any format. Every branch here depends on the format alone, so work-items agree.
#pragma once
#include "builtin.h"

// The layout that `ImageDescriptor::to_bytes` in `image.rs` writes.
typedef struct {
  int width, height, depth;
  uint texel_bytes;
  // For each component of a colour, the stored channel that it comes from, or ZERO or ONE.
  uint read[4];
  // For each stored channel, the component that goes into it.
  uint written[4];
  uint channel_order, channel_type, channel_bytes, encoding;
  ulong data, row_pitch, slice_pitch;
} Descriptor;

enum { ZERO = 4, ONE = 5 };
enum { SIGNED_NORMALIZED, UNSIGNED_NORMALIZED, SIGNED_INTEGER, UNSIGNED_INTEGER, REAL };

typedef const global Descriptor *Image;

HELPER int3 size_of(Image image) { return (int3)(image->width, image->height, image->depth); }

HELPER global void *texel_at(Image image, int3 at) {
  ulong row = image->data + (uint)at.y * image->row_pitch + (uint)at.z * image->slice_pitch;
  return (global void *)(row + (uint)at.x * (ulong)image->texel_bytes);
}

HELPER uint4 load_words(Image image, int3 at) {
  const global void *texel = texel_at(image, at);
  uint bytes = image->texel_bytes;
  if (bytes == 16) return *(const global uint4 *)texel;
  if (bytes == 8) return (uint4)(*(const global uint2 *)texel, 0, 0);
  if (bytes == 4) return (uint4)(*(const global uint *)texel, 0, 0, 0);
  if (bytes == 2) return (uint4)(*(const global ushort *)texel, 0, 0, 0);
  return (uint4)(*(const global uchar *)texel, 0, 0, 0);
}

HELPER void store_words(Image image, int3 at, uint4 words) {
  global void *texel = texel_at(image, at);
  uint bytes = image->texel_bytes;
  if (bytes == 16) *(global uint4 *)texel = words;
  else if (bytes == 8) *(global uint2 *)texel = words.xy;
  else if (bytes == 4) *(global uint *)texel = words.x;
  else if (bytes == 2) *(global ushort *)texel = words.x;
  else *(global uchar *)texel = words.x;
}

HELPER uint unused_bits(Image image) { return 32 - 8 * image->channel_bytes; }
HELPER uint greatest_unsigned(Image image) { return UINT_MAX >> unused_bits(image); }
HELPER int greatest_signed(Image image) { return INT_MAX >> unused_bits(image); }

// The stored channels, each in the low bits of a word.
HELPER uint4 load_channels(Image image, int3 at) {
  uint4 words = load_words(image, at);
  if (image->channel_bytes == 1) return words.xxxx >> (uint4)(0, 8, 16, 24) & 0xff;
  if (image->channel_bytes == 2) return words.xxyy >> (uint4)(0, 16, 0, 16) & 0xffff;
  return words;
}

HELPER void store_channels(Image image, int3 at, uint4 channels) {
  uint4 words = channels & greatest_unsigned(image);
  if (image->channel_bytes == 1) words.x |= words.y << 8 | words.z << 16 | words.w << 24;
  if (image->channel_bytes == 2) words.xy = words.xz | words.yw << 16;
  store_words(image, at, words);
}

HELPER int4 extend_sign(Image image, uint4 channels) {
  return AS(int4, channels << unused_bits(image)) >> (int)unused_bits(image);
}

#define CONVERT(T, x) __builtin_convertvector(x, T)

HELPER float4 decode_real(Image image, uint4 channels) {
  if (image->encoding == UNSIGNED_NORMALIZED)
    return CONVERT(float4, AS(int4, channels)) / (float)greatest_unsigned(image);
  if (image->encoding == SIGNED_NORMALIZED)
    return FMAX(CONVERT(float4, extend_sign(image, channels)) / (float)greatest_signed(image), (float4)-1);
  if (image->channel_bytes == 2) return CONVERT(float4, AS(half4, CONVERT(ushort4, channels)));
  return AS(float4, channels);
}

HELPER uint4 encode(Image image, float4 x) {
  if (image->encoding == REAL)
    return image->channel_bytes == 2 ? CONVERT(uint4, AS(ushort4, CONVERT(half4, x))) : AS(uint4, x);
  bool is_signed = image->encoding == SIGNED_NORMALIZED;
  float4 clamped = x != x ? (float4)0 : FMIN(FMAX(x, (float4)(is_signed ? -1.0f : 0.0f)), (float4)1);
  float scale = is_signed ? greatest_signed(image) : greatest_unsigned(image);
  return AS(uint4, CONVERT(int4, RINT(clamped * scale)));
}
HELPER uint4 encode(Image image, int4 x) {
  return AS(uint4, MIN(MAX(x, (int4)~greatest_signed(image)), (int4)greatest_signed(image)));
}
HELPER uint4 encode(Image image, uint4 x) { return MIN(x, (uint4)greatest_unsigned(image)); }

// Orders four values by a table of the descriptor, with selections: an indexed vector would live in memory.
#define ARRANGE(T)                                                     \
  HELPER T pick(T##4 x, uint index) {                                  \
    T low = index & 1 ? x.y : x.x, high = index & 1 ? x.w : x.z;       \
    return index >= ZERO ? (T)(index == ONE) : index & 2 ? high : low; \
  }                                                                    \
  HELPER T##4 arrange(T##4 x, const global uint *table) COMPONENTS(T, 4, pick(x, table[i]))
ARRANGE(float)
ARRANGE(uint)
