#define CONSTANT(T) T __attribute__((overloadable)) __spirv_SpecConstant(int id, T otherwise);
CONSTANT(int) CONSTANT(double) CONSTANT(bool)

kernel void specialised(global int *out) {
  int product = __spirv_SpecConstant(1, 7) * __spirv_SpecConstant(2, 1.0);
  *out = __spirv_SpecConstant(3, false) ? -product : product;
}

struct record { char small; float3 vector; long large; };

kernel void arguments(global int *restrict out, struct record given, local float *tile, constant float4 *table,
                      image2d_t image, sampler_t sampler) {
  *tile = given.vector.x + table->w;
  printf("%d %.1f %v3hlg %lx %s\n", given.small, *tile, given.vector, given.large, "text");
  *out = read_imagei(image, sampler, (int2)(9, 0)).x;
}
