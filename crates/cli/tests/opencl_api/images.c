/* Images of every kind, their transfers, and samplers. */
#include "check.h"

static const cl_image_format WORDS = {CL_R, CL_UNSIGNED_INT32};

/* `size` is in the program's coordinates, where the layers of a 1D array are the second. */
typedef struct {
    cl_mem_object_type type;
    size_t size[3];
    const char *kernel;
} Kind;

static const Kind KINDS[] = {
    {CL_MEM_OBJECT_IMAGE1D, {7, 1, 1}, "read_1d"}, {CL_MEM_OBJECT_IMAGE1D_ARRAY, {7, 5, 1}, "read_1d_array"},
    {CL_MEM_OBJECT_IMAGE2D, {7, 5, 1}, "read_2d"}, {CL_MEM_OBJECT_IMAGE2D_ARRAY, {7, 5, 3}, "read_2d_array"},
    {CL_MEM_OBJECT_IMAGE3D, {7, 5, 3}, "read_3d"},
};

static const char *SOURCE =
    "#define READ(kind, at) kernel void read_##kind(read_only image##kind##_t image, global uint *out) { \\\n"
    "    int4 p = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0); \\\n"
    "    out[p.x + 7 * p.y + 35 * p.z] = read_imageui(image, at).x; }\n"
    "READ(1d, p.x) READ(1d_buffer, p.x) READ(1d_array, p.xy) READ(2d, p.xy) READ(2d_array, p) READ(3d, p)\n"
    "kernel void sample(read_only image1d_t image, sampler_t sampler, global uint *out) {\n"
    "    *out = read_imageui(image, sampler, 1.3f).x; }";
static cl_program program;

typedef cl_uint Texels[3][5][7];

static cl_image_desc describe(Kind kind) {
    size_t layers = kind.size[kind.type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 1 : 2];
    return (cl_image_desc){kind.type, kind.size[0], kind.size[1], kind.size[2], layers};
}

static void kernel_sees(Kind kind, cl_mem image, Texels model) {
    Texels got;
    cl_mem out = zeroed_buffer(sizeof got);
    cl_kernel kernel = kernel_of(program, kind.kernel);
    set_object(kernel, 0, image);
    set_object(kernel, 1, out);
    OK(clEnqueueNDRangeKernel(queue, kernel, 3, NULL, kind.size, NULL, NO_EVENTS));
    OK(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof got, got, NO_EVENTS));
    EQUAL(memcmp(got, model, 4 * kind.size[0] * kind.size[1] * kind.size[2]), 0);
}

#define EACH_TEXEL(region) \
    for (size_t z = 0, i = 0; z < region[2]; z++) \
        for (size_t y = 0; y < region[1]; y++) \
            for (size_t x = 0; x < region[0]; x++, i++)

/* Puts `values` into a region, by a random one of the commands that can. */
static void random_store(Kind kind, cl_mem image, const size_t *origin, const size_t *region, cl_uint *values) {
    cl_mem buffer = MADE(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof(Texels), values, &status));
    cl_image_desc block = {CL_MEM_OBJECT_IMAGE3D, region[0], region[1], region[2]};
    size_t row, slice;
    switch (below(5)) {
    case 0: return OK(clEnqueueWriteImage(queue, image, CL_TRUE, origin, region, 0, 0, values, NO_EVENTS));
    case 1: return OK(clEnqueueCopyBufferToImage(queue, buffer, image, 0, origin, region, NO_EVENTS));
    case 2:
        EACH_TEXEL(region) values[i] = values[0];
        return OK(clEnqueueFillImage(queue, image, values, origin, region, NO_EVENTS));
    case 3:;
        cl_mem source = MADE(clCreateImage(context, CL_MEM_COPY_HOST_PTR, &WORDS, &block, values, &status));
        return OK(clEnqueueCopyImage(queue, source, image, SIZES(0, 0, 0), origin, region, NO_EVENTS));
    default:;
        char *mapped = MADE(
            clEnqueueMapImage(queue, image, CL_TRUE, CL_MAP_WRITE, origin, region, &row, &slice, NO_EVENTS, &status));
        if (kind.type == CL_MEM_OBJECT_IMAGE1D_ARRAY) row = slice;
        EACH_TEXEL(region) memcpy(mapped + 4 * x + y * row + z * slice, &values[i], 4);
        OK(clEnqueueUnmapMemObject(queue, image, mapped, NO_EVENTS));
    }
}

static void random_commands_agree_with_a_model(Kind kind, cl_mem image, Texels model) {
    cl_mem packed = zeroed_buffer(sizeof(Texels));
    for (int round = 0; round < 60; round++) {
        size_t origin[3], region[3];
        for (int axis = 0; axis < 3; axis++) {
            origin[axis] = below(kind.size[axis]);
            region[axis] = 1 + below(kind.size[axis] - origin[axis]);
        }
        cl_uint values[sizeof(Texels) / 4];
        OK(clEnqueueReadImage(queue, image, CL_TRUE, origin, region, 0, 0, values, NO_EVENTS));
        OK(clEnqueueCopyImageToBuffer(queue, image, packed, origin, region, 0, NO_EVENTS));
        EACH_TEXEL(region) {
            EQUAL(values[i], model[origin[2] + z][origin[1] + y][origin[0] + x]);
            EQUAL((cl_uint)int_at(packed, i), values[i]);
        }
        scramble(values, sizeof values);
        random_store(kind, image, origin, region, values);
        EACH_TEXEL(region) model[origin[2] + z][origin[1] + y][origin[0] + x] = values[i];
    }
    kernel_sees(kind, image, model);
}

/* The host memory has padded rows and slices. Kernels cannot use it in place if `shift` misaligns it. */
static void test_over_host_memory(Kind kind, cl_mem_flags flags, size_t shift) {
    Texels model;
    scramble(model, sizeof model);
    cl_image_desc shape = describe(kind);
    shape.image_row_pitch = 40;
    shape.image_slice_pitch = 240;
    size_t y_pitch = kind.type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 240 : 40;
    char *host = (char *)malloc(2048) + shift;
    EACH_TEXEL(kind.size) memcpy(host + 4 * x + y * y_pitch + z * 240, &model[z][y][x], 4);
    cl_mem image = MADE(clCreateImage(context, flags, &WORDS, &shape, host, &status));
    random_commands_agree_with_a_model(kind, image, model);
    if (flags != CL_MEM_USE_HOST_PTR) return;
    size_t row, slice;
    EQUAL(
        clEnqueueMapImage(queue, image, CL_TRUE, CL_MAP_READ, SIZES(0, 0, 0), kind.size, &row, &slice, NO_EVENTS, NULL),
        host);
    EACH_TEXEL(kind.size) EQUAL(memcmp(host + 4 * x + y * y_pitch + z * 240, &model[z][y][x], 4), 0);
}

static void an_image_shares_its_buffer(Kind kind) {
    Texels model;
    scramble(model, sizeof model);
    cl_image_desc shape = describe(kind);
    shape.buffer = zeroed_buffer(8);
    REFUSED(clCreateImage(context, 0, &WORDS, &shape, NULL, &status), CL_INVALID_IMAGE_SIZE);
    shape.buffer = zeroed_buffer(sizeof model);
    cl_mem image = MADE(clCreateImage(context, 0, &WORDS, &shape, NULL, &status));
    OK(clEnqueueWriteBuffer(queue, shape.buffer, CL_TRUE, 0, sizeof model, model, NO_EVENTS));
    OK(clReleaseMemObject(shape.buffer));
    kernel_sees(kind, image, model);
}

static void requirements_are_told(void) {
    clGetImageRequirementsInfoEXT_fn query =
        clGetExtensionFunctionAddressForPlatform(platform, "clGetImageRequirementsInfoEXT");
    cl_image_desc shape = describe(KINDS[4]);
    shape.image_row_pitch = 40;
    EQUAL(INFO(size_t, query, context, NULL, 0, &WORDS, &shape, CL_IMAGE_REQUIREMENTS_SIZE_EXT), 40 * 5 * 3);
    EQUAL(INFO(size_t, query, context, NULL, 0, &WORDS, NULL, CL_IMAGE_REQUIREMENTS_ROW_PITCH_ALIGNMENT_EXT), 4);
    EQUAL(INFO(size_t, query, context, NULL, 0, NULL, NULL, CL_IMAGE_REQUIREMENTS_BASE_ADDRESS_ALIGNMENT_EXT), 16);
    EQUAL(INFO(cl_uint, query, context, NULL, 0, NULL, &shape, CL_IMAGE_REQUIREMENTS_MAX_DEPTH_EXT),
          INFO(size_t, clGetDeviceInfo, device, CL_DEVICE_IMAGE3D_MAX_DEPTH));
    EQUAL(query(context, NULL, 0, NULL, &shape, CL_IMAGE_REQUIREMENTS_SIZE_EXT, 0, NULL, NULL), CL_INVALID_VALUE);
    EQUAL(query(context, NULL, 0, NULL, &shape, CL_IMAGE_REQUIREMENTS_MAX_ARRAY_SIZE_EXT, 0, NULL, NULL),
          CL_INVALID_IMAGE_DESCRIPTOR);

    shape.buffer = zeroed_buffer(1024);
    shape.image_row_pitch = 41;
    REFUSED(clCreateImage(context, 0, &WORDS, &shape, NULL, &status), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
}

static void misuses_are_refused(void) {
    cl_uint host[16];
    REFUSED(clCreateImage2D(context, 0, NULL, 4, 4, 0, NULL, &status), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
    REFUSED(clCreateImage2D(context, 0, &(cl_image_format){CL_RGB, CL_FLOAT}, 4, 4, 0, NULL, &status),
            CL_IMAGE_FORMAT_NOT_SUPPORTED);
    REFUSED(clCreateImage2D(context, 0, &WORDS, 0, 4, 0, NULL, &status), CL_INVALID_IMAGE_SIZE);
    REFUSED(clCreateImage2D(context, 0, &WORDS, SIZE_MAX, 4, 0, NULL, &status), CL_INVALID_IMAGE_SIZE);
    REFUSED(clCreateImage2D(context, CL_MEM_COPY_HOST_PTR, &WORDS, 2, 2, 9, host, &status), CL_INVALID_IMAGE_SIZE);
    REFUSED(clCreateImage(context, 0, &WORDS, NULL, NULL, &status), CL_INVALID_IMAGE_DESCRIPTOR);

    cl_mem image = MADE(clCreateImage2D(context, CL_MEM_WRITE_ONLY, &WORDS, 4, 4, 0, NULL, &status));
    cl_mem floats = MADE(clCreateImage2D(context, 0, &(cl_image_format){CL_R, CL_FLOAT}, 4, 4, 0, NULL, &status));
    size_t *zero = SIZES(0, 0, 0), *corner = SIZES(2, 2, 1);
    EQUAL(INFO(size_t, clGetImageInfo, image, CL_IMAGE_DEPTH), 0);
    EQUAL(clEnqueueReadImage(queue, image, CL_TRUE, SIZES(3, 0, 0), corner, 0, 0, host, NO_EVENTS), CL_INVALID_VALUE);
    EQUAL(clEnqueueReadImage(queue, image, CL_TRUE, zero, SIZES(2, 2, 0), 0, 0, host, NO_EVENTS), CL_INVALID_VALUE);
    EQUAL(clEnqueueReadBuffer(queue, image, CL_TRUE, 0, 4, host, NO_EVENTS), CL_INVALID_MEM_OBJECT);
    EQUAL(clEnqueueCopyImage(queue, image, floats, zero, zero, corner, NO_EVENTS), CL_IMAGE_FORMAT_MISMATCH);
    EQUAL(clEnqueueCopyImage(queue, image, image, zero, SIZES(1, 1, 0), corner, NO_EVENTS), CL_MEM_COPY_OVERLAP);
    EQUAL(clSetKernelArg(kernel_of(program, "read_2d"), 0, sizeof image, &image), CL_INVALID_ARG_VALUE);
    EQUAL(clSetKernelArg(kernel_of(program, "read_3d"), 0, sizeof floats, &floats), CL_INVALID_ARG_VALUE);
    EQUAL(clSetKernelArg(kernel_of(program, "sample"), 1, sizeof(cl_sampler), NULL), CL_INVALID_SAMPLER);
    cl_mem hidden = MADE(clCreateImage2D(context, CL_MEM_HOST_NO_ACCESS, &WORDS, 4, 4, 0, NULL, &status));
    REFUSED(clEnqueueMapImage(queue, hidden, CL_TRUE, CL_MAP_WRITE, zero, corner, NULL, NULL, NO_EVENTS, &status),
            CL_INVALID_OPERATION);
    REFUSED(clCreateSampler(context, CL_FALSE, CL_FILTER_LINEAR, CL_ADDRESS_CLAMP, &status), CL_INVALID_VALUE);
}

static void a_sampler_reaches_the_kernel(void) {
    cl_uint texels[] = {10, 11, 12, 13};
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE1D, 4};
    cl_mem out = zeroed_buffer(4);
    cl_kernel sample = kernel_of(program, "sample");
    set_object(sample, 0, MADE(clCreateImage(context, CL_MEM_COPY_HOST_PTR, &WORDS, &shape, texels, &status)));
    set_object(sample, 2, out);
    const cl_uint modes[][2] = {{CL_ADDRESS_CLAMP_TO_EDGE, 13},
                                {CL_ADDRESS_CLAMP, 0},
                                {CL_ADDRESS_REPEAT, 11},
                                {CL_ADDRESS_MIRRORED_REPEAT, 12}};
    for (int i = 0; i < 4; i++) {
        cl_sampler_properties properties[] = {CL_SAMPLER_ADDRESSING_MODE, modes[i][0], 0};
        set_object(sample, 1, MADE(clCreateSamplerWithProperties(context, properties, &status)));
        OK(clEnqueueTask(queue, sample, NO_EVENTS));
        EQUAL(int_at(out, 0), modes[i][1]);
    }
}

static void test(void) {
    program = built(SOURCE, "");
    for (size_t k = 0; k < sizeof KINDS / sizeof *KINDS; k++) {
        test_over_host_memory(KINDS[k], CL_MEM_COPY_HOST_PTR, 0);
        test_over_host_memory(KINDS[k], CL_MEM_USE_HOST_PTR, 0);
        test_over_host_memory(KINDS[k], CL_MEM_USE_HOST_PTR, 1);
        an_image_shares_its_buffer(KINDS[k]);
    }
    an_image_shares_its_buffer((Kind){CL_MEM_OBJECT_IMAGE1D_BUFFER, {7, 1, 1}, "read_1d_buffer"});
    requirements_are_told();
    misuses_are_refused();
    a_sampler_reaches_the_kernel();
}
