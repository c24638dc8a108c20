// Image functions. An image is the address of its descriptor, and a sampler is its CLK_* bits in place of an address.
#include "sampling.h"

// Inlining lets a sampler that is a constant choose its code at compile time.
#define INLINED BUILTIN __attribute__((always_inline))

// OpenCL C has no casts for these types. A second declaration of the same symbol does the same.
Image __wl_descriptor(Image image) { return image; }
uint __wl_sampler_bits(constant void *sampler) { return (ulong)sampler; }
BUILTIN uint bits_of(sampler_t) __asm__("__wl_sampler_bits");

// clang calls this for a sampler that the source defines.
constant void *__translate_sampler_initializer(int bits) { return (constant void *)(ulong)bits; }

// Each kind of image: its sampled axes, the width of its coordinates, and the position and layer within those.
#define SHAPE_image1d_t(T) 1, , (T##3)(at, 0, 0), (T)0
#define SHAPE_image1d_buffer_t SHAPE_image1d_t
#define SHAPE_image1d_array_t(T) 1, 2, (T##3)(at.x, 0, 0), at.y
#define SHAPE_image2d_t(T) 2, 2, (T##3)(at, 0), (T)0
#define SHAPE_image2d_depth_t SHAPE_image2d_t
#define SHAPE_image2d_array_t(T) 2, 4, (T##3)(at.xy, 0), at.z
#define SHAPE_image2d_array_depth_t SHAPE_image2d_array_t
#define SHAPE_image3d_t(T) 3, 4, at.xyz, (T)0
#define WITH_SHAPE(M, ...) M(__VA_ARGS__)

#define SAMPLED_READ(R, name, sample, Kind, T, axes, N, position, layer)                       \
  INLINED R name(read_only Kind image, sampler_t sampler, T##N at) {                           \
    Image descriptor = descriptor_of(image);                                                   \
    return sample(descriptor, footprint(descriptor, bits_of(sampler), axes, position, layer)); \
  }
#define EXACT_READ(R, name, sample, Kind, axes, N, position, layer)                       \
  INLINED R name(Kind image, int##N at) {                                                 \
    Image descriptor = descriptor_of(image);                                              \
    return sample(descriptor, footprint(descriptor, EXACT_TEXEL, axes, position, layer)); \
  }

// A write outside the image is dropped.
HELPER void write_texel(Image image, int3 at, uint4 encoded) {
  if ((uint)at.x < image->width && (uint)at.y < image->height && (uint)at.z < image->depth)
    store_channels(image, at, arrange(encoded, image->written));
}
HELPER uint4 encode(Image image, half4 color) { return encode(image, CONVERT(float4, color)); }
HELPER uint4 encode(Image image, float depth) { return encode(image, (float4)depth); }

#define WRITE(R, name, Kind, axes, N, position, layer)                                  \
  INLINED void name(Kind image, int##N at, R color) {                                   \
    Image descriptor = descriptor_of(image);                                            \
    write_texel(descriptor, position + (int3)(0, 0, layer), encode(descriptor, color)); \
  }

#define UNSAMPLED(Kind, R, suffix, sample)                                                  \
  WITH_SHAPE(EXACT_READ, R, read_image##suffix, sample, read_only Kind, SHAPE_##Kind(int))  \
  WITH_SHAPE(EXACT_READ, R, read_image##suffix, sample, read_write Kind, SHAPE_##Kind(int)) \
  WITH_SHAPE(WRITE, R, write_image##suffix, write_only Kind, SHAPE_##Kind(int))             \
  WITH_SHAPE(WRITE, R, write_image##suffix, read_write Kind, SHAPE_##Kind(int))
#define SAMPLED(Kind, R, suffix, sample)                                                \
  UNSAMPLED(Kind, R, suffix, sample)                                                    \
  WITH_SHAPE(SAMPLED_READ, R, read_image##suffix, sample, Kind, int, SHAPE_##Kind(int)) \
  WITH_SHAPE(SAMPLED_READ, R, read_image##suffix, sample, Kind, float, SHAPE_##Kind(float))

#define COLORS(M, Kind)                                           \
  M(Kind, float4, f, sample_float) M(Kind, half4, h, sample_half) \
  M(Kind, int4, i, sample_int) M(Kind, uint4, ui, sample_uint)
#define DEPTHS(M, Kind) M(Kind, float, f, sample_depth)

#define QUERY(R, name, Kind, value) \
  BUILTIN R name(Kind image) {      \
    Image d = descriptor_of(image); \
    return value;                   \
  }
#define LINE(Kind)                                              \
  BUILTIN Image descriptor_of(Kind) __asm__("__wl_descriptor"); \
  QUERY(int, get_image_width, Kind, d->width)                   \
  QUERY(int, get_image_channel_order, Kind, d->channel_order)   \
  QUERY(int, get_image_channel_data_type, Kind, d->channel_type)
#define PLANE(Kind) \
  LINE(Kind) QUERY(int, get_image_height, Kind, d->height) QUERY(int2, get_image_dim, Kind, size_of(d).xy)
#define VOLUME(Kind)                                                                                   \
  LINE(Kind) QUERY(int, get_image_height, Kind, d->height) QUERY(int, get_image_depth, Kind, d->depth) \
  QUERY(int4, get_image_dim, Kind, (int4)(size_of(d), 0))
#define LINES(Kind) LINE(Kind) QUERY(size_t, get_image_array_size, Kind, d->depth)
#define PLANES(Kind) PLANE(Kind) QUERY(size_t, get_image_array_size, Kind, d->depth)

#define IMAGE(Kind, queries, contents, accesses) \
  queries(read_only Kind) queries(write_only Kind) queries(read_write Kind) contents(accesses, Kind)

IMAGE(image1d_t, LINE, COLORS, SAMPLED)
IMAGE(image1d_buffer_t, LINE, COLORS, UNSAMPLED)
IMAGE(image1d_array_t, LINES, COLORS, SAMPLED)
IMAGE(image2d_t, PLANE, COLORS, SAMPLED)
IMAGE(image2d_depth_t, PLANE, DEPTHS, SAMPLED)
IMAGE(image2d_array_t, PLANES, COLORS, SAMPLED)
IMAGE(image2d_array_depth_t, PLANES, DEPTHS, SAMPLED)
IMAGE(image3d_t, VOLUME, COLORS, SAMPLED)
