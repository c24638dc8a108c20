// The kernels of images.c.

#define ROUND_TRIP(name, T, suffix)                                                            \
  kernel void name(read_write image2d_t image, global T *colors) {                             \
    const int2 at = (int2)(get_global_id(0), 1);                                               \
    write_image##suffix(image, at, colors[at.x]);                                              \
    atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item); \
    colors[at.x] = read_image##suffix(image, at);                                              \
  }
ROUND_TRIP(reals, float4, f)
ROUND_TRIP(signed_integers, int4, i)
ROUND_TRIP(unsigned_integers, uint4, ui)

// Replaces each coordinate by the colour there.
#define SAMPLE(Kind, components)                                                        \
  kernel void sample_##Kind(Kind##_t image, sampler_t sampler, global float4 *points) { \
    global float4 *point = points + get_global_id(0);                                   \
    *point = read_imagef(image, sampler, point->components);                            \
  }
SAMPLE(image1d, x)
SAMPLE(image1d_array, xy)
SAMPLE(image2d, xy)
SAMPLE(image2d_array, xyzw)
SAMPLE(image3d, xyzw)
