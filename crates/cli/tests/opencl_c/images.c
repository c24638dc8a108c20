// Checks every image format, and every sampler on every kind of image, against the specification's formulas.
#include <math.h>

#include "../opencl_api/spirv.h"

enum { POINTS = 64, WIDTH = 5, HEIGHT = 4, DEPTH = 3 };

#define REQUIRE(condition, ...) (void)((condition) || failures++ >= 20 || printf(__VA_ARGS__))

static cl_program program;

// Runs a kernel whose last argument holds POINTS vectors, which it replaces.
static void transform(const char* name, cl_mem image, cl_sampler sampler, void* vectors) {
  const size_t count = POINTS, bytes = POINTS * sizeof(cl_float4);
  cl_kernel kernel = clCreateKernel(program, name, NULL);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, vectors, NULL);
  set_object(kernel, 0, image);
  if (sampler) set_object(kernel, 1, sampler);
  set_object(kernel, sampler ? 2 : 1, buffer);
  OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &count, NULL, NO_EVENTS));
  OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, vectors, NO_EVENTS));
}

static double clamp(double x, double low, double high) { return fmin(fmax(x, low), high); }

// What is left of a value that is stored in a channel.
static double stored(cl_channel_type type, double x) {
  switch (type) {
    case CL_SNORM_INT8: return rint(clamp(x, -1, 1) * 127) / 127;
    case CL_SNORM_INT16: return rint(clamp(x, -1, 1) * 32767) / 32767;
    case CL_UNORM_INT8: return rint(clamp(x, 0, 1) * 255) / 255;
    case CL_UNORM_INT16: return rint(clamp(x, 0, 1) * 65535) / 65535;
    case CL_SIGNED_INT8: return clamp(x, -128, 127);
    case CL_SIGNED_INT16: return clamp(x, -32768, 32767);
    case CL_UNSIGNED_INT8: return clamp(x, 0, 255);
    case CL_UNSIGNED_INT16: return clamp(x, 0, 65535);
    default: return x;
  }
}

// For each component that is read: the component that was written, or a constant.
static const char* sources(cl_channel_order order) {
  switch (order) {
    case CL_R:
    case CL_DEPTH: return "r001";
    case CL_A: return "000a";
    case CL_RG: return "rg01";
    case CL_RA: return "r00a";
    case CL_INTENSITY: return "rrrr";
    case CL_LUMINANCE: return "rrr1";
    default: return "rgba";
  }
}

typedef union {
  float real;
  int integer;
} Component;

// The kernel must store what a fill of the same colour stores, and read back what the format keeps of it.
static void check_format(cl_image_format format) {
  const cl_channel_type type = format.image_channel_data_type;
  const int is_unsigned = type >= CL_UNSIGNED_INT8 && type <= CL_UNSIGNED_INT32;
  const int is_integer = is_unsigned || (type >= CL_SIGNED_INT8 && type <= CL_SIGNED_INT32);
  Component written[POINTS][4], read[POINTS][4];
  for (int i = 0; i < 4 * POINTS; i++) {
    if (is_integer)
      written[i / 4][i % 4].integer = ((int)below(200000) - (is_unsigned ? 0 : 100000)) / (1 << i % 13);
    else
      written[i / 4][i % 4].real = ((int)below(320) - 160) / 128.0f;
  }
  memcpy(read, written, sizeof read);
  const cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = POINTS, .image_height = 2};
  cl_mem image = clCreateImage(context, CL_MEM_READ_WRITE, &format, &shape, NULL, NULL);
  transform(is_unsigned ? "unsigned_integers" : is_integer ? "signed_integers" : "reals", image, NULL, read);

  for (size_t x = 0; x < POINTS; x++) {
    OK(clEnqueueFillImage(queue, image, written[x], SIZES(x, 0, 0), SIZES(1, 1, 1), NO_EVENTS));
    for (int c = 0; c < 4; c++) {
      const char source = sources(format.image_channel_order)[c];
      const Component given = written[x][source == 'r' ? 0 : c];
      const double expected = source <= '1' ? source - '0' : stored(type, is_integer ? given.integer : given.real);
      const double got = is_integer ? read[x][c].integer : read[x][c].real;
      REQUIRE(fabs(got - expected) < 1e-7, "format %#x %#x: %g instead of %g\n", format.image_channel_order, type, got,
              expected);
    }
  }
  char rows[2][POINTS * 16] = {0};
  OK(clEnqueueReadImage(queue, image, CL_TRUE, SIZES(0, 0, 0), SIZES(POINTS, 2, 1), sizeof rows[0], 0, rows,
                        NO_EVENTS));
  REQUIRE(!memcmp(rows[0], rows[1], sizeof rows[0]), "format %#x %#x: wrong bytes\n", format.image_channel_order, type);
}

typedef struct {
  const char* kernel;
  cl_mem_object_type type;
  int axes, size[3], layered;
} Kind;
typedef struct {
  cl_bool normalized;
  cl_addressing_mode addressing;
  cl_filter_mode filter;
} Sampler;

// How much texel `index` of one axis counts in a read at `s`.
static double weight(Sampler sampler, double s, int size, int index) {
  if (sampler.addressing == CL_ADDRESS_REPEAT) s -= floor(s);
  if (sampler.addressing == CL_ADDRESS_MIRRORED_REPEAT) s = fabs(s - 2 * rint(s / 2));
  const int linear = sampler.filter == CL_FILTER_LINEAR;
  const double u = s * (sampler.normalized ? size : 1) - 0.5 * linear, upper = linear ? u - floor(u) : 0;
  double sum = 0;
  for (int side = 0; side < 2; side++) {
    int at = floor(u) + side;
    if (sampler.addressing == CL_ADDRESS_REPEAT)
      at = (at + size) % size;
    else if (sampler.addressing != CL_ADDRESS_CLAMP)
      at = clamp(at, 0, size - 1);
    if (at == index) sum += side ? upper : 1 - upper;
  }
  return sum;
}

static double sample(const Kind* kind, Sampler sampler, const float* texels, const float* point) {
  double sum = 0;
  for (int texel = 0; texel < kind->size[0] * kind->size[1] * kind->size[2]; texel++) {
    double term = texels[texel];
    for (int axis = 0, rest = texel; axis < kind->axes + kind->layered; rest /= kind->size[axis++]) {
      const int size = kind->size[axis];
      term *= axis < kind->axes ? weight(sampler, point[axis], size, rest % size)
                                : rest % size == clamp(rint(point[axis]), 0, size - 1);
    }
    sum += term;
  }
  return sum;
}

static void check_sampler(const Kind* kind, Sampler modes) {
  float texels[WIDTH * HEIGHT * DEPTH], points[POINTS][4], colors[POINTS][4];
  for (int i = 0; i < WIDTH * HEIGHT * DEPTH; i++) texels[i] = 1 + (int)below(100);
  for (int i = 0; i < 4 * POINTS; i++) points[i / 4][i % 4] = ((int)below(64) - 16) / (modes.normalized ? 16.0f : 8.0f);
  memcpy(colors, points, sizeof colors);

  const cl_image_format format = {CL_R, CL_FLOAT};
  const cl_image_desc shape = {kind->type, WIDTH, HEIGHT, DEPTH, kind->layered ? kind->size[kind->axes] : 0};
  const cl_sampler_properties properties[] = {CL_SAMPLER_NORMALIZED_COORDS,
                                              modes.normalized,
                                              CL_SAMPLER_ADDRESSING_MODE,
                                              modes.addressing,
                                              CL_SAMPLER_FILTER_MODE,
                                              modes.filter,
                                              0};
  cl_mem image = clCreateImage(context, CL_MEM_COPY_HOST_PTR, &format, &shape, texels, NULL);
  transform(kind->kernel, image, clCreateSamplerWithProperties(context, properties, NULL), colors);
  for (int i = 0; i < POINTS; i++) {
    const double expected = sample(kind, modes, texels, points[i]);
    REQUIRE(fabs(colors[i][0] - expected) < 1e-3 && colors[i][3] == 1, "%s, sampler %d %#x %#x: %g instead of %g\n",
            kind->kernel, modes.normalized, modes.addressing, modes.filter, colors[i][0], expected);
  }
}

static void test(void) {
  program = built_checks();
  cl_image_format formats[256];
  cl_uint count;
  OK(clGetSupportedImageFormats(context, CL_MEM_READ_WRITE, CL_MEM_OBJECT_IMAGE2D, 256, formats, &count));
  REQUIRE(count >= 36, "only %u formats\n", count);
  for (cl_uint i = 0; i < count; i++) check_format(formats[i]);

  const Kind kinds[] = {
      {"sample_image1d", CL_MEM_OBJECT_IMAGE1D, 1, {WIDTH, 1, 1}, 0},
      {"sample_image1d_array", CL_MEM_OBJECT_IMAGE1D_ARRAY, 1, {WIDTH, DEPTH, 1}, 1},
      {"sample_image2d", CL_MEM_OBJECT_IMAGE2D, 2, {WIDTH, HEIGHT, 1}, 0},
      {"sample_image2d_array", CL_MEM_OBJECT_IMAGE2D_ARRAY, 2, {WIDTH, HEIGHT, DEPTH}, 1},
      {"sample_image3d", CL_MEM_OBJECT_IMAGE3D, 3, {WIDTH, HEIGHT, DEPTH}, 0},
  };
  for (const Kind* kind = kinds; kind < kinds + 5; kind++)
    for (cl_addressing_mode addressing = CL_ADDRESS_CLAMP_TO_EDGE; addressing <= CL_ADDRESS_MIRRORED_REPEAT;
         addressing++)
      for (cl_bool normalized = addressing >= CL_ADDRESS_REPEAT; normalized <= CL_TRUE; normalized++)
        for (cl_filter_mode filter = CL_FILTER_NEAREST; filter <= CL_FILTER_LINEAR; filter++)
          check_sampler(kind, (Sampler){normalized, addressing, filter});
}
