/* The API for SPIR-V programs, on the modules that end_to_end/spirv.rs has made of this folder's sources. */
#include "../opencl_api/spirv.h"

static cl_mem out;

static cl_program built_module(const char *path) {
    cl_program program = from_module(path);
    OK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    return program;
}

static cl_int result_of(cl_program program, const char *name) {
    cl_kernel kernel = kernel_of(program, name);
    set_object(kernel, 0, out);
    OK(clEnqueueTask(queue, kernel, NO_EVENTS));
    OK(clReleaseKernel(kernel));
    return int_at(out, 0);
}

static void queries(void) {
    HOLDS(strstr(TEXT(clGetDeviceInfo, device, CL_DEVICE_IL_VERSION), "SPIR-V_1.0 SPIR-V_1.1"));
    HOLDS(strstr(TEXT(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS), "cl_khr_il_program"));
    clCreateProgramWithILKHR_fn create = clGetExtensionFunctionAddressForPlatform(platform, "clCreateProgramWithILKHR");
    size_t size, returned;
    const char *bytes = file_contents("user.spv", &size);
    cl_program program = MADE(create(context, bytes, size, &status));
    char *copy = malloc(size);
    OK(clGetProgramInfo(program, CL_PROGRAM_IL, size, copy, &returned));
    HOLDS(returned == size && memcmp(copy, bytes, size) == 0);
    HOLDS(strcmp(TEXT(clGetProgramInfo, program, CL_PROGRAM_SOURCE), "") == 0);
    OK(clGetProgramInfo(from_source("kernel void k() {}"), CL_PROGRAM_IL, 0, NULL, &returned));
    EQUAL(returned, 0);
}

static void constants(void) {
    cl_program program = built_module("features.spv");
    EQUAL(result_of(program, "specialised"), 7);
    const cl_int count = 100;
    const cl_double factor = 2.5;
    const cl_uchar is_negated = 2;
    OK(clSetProgramSpecializationConstant(program, 1, sizeof count, &count));
    OK(clSetProgramSpecializationConstant(program, 2, sizeof factor, &factor));
    OK(clSetProgramSpecializationConstant(program, 3, sizeof is_negated, &is_negated));
    EQUAL(result_of(program, "specialised"), 7);
    OK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    EQUAL(result_of(program, "specialised"), -250);

    EQUAL(clSetProgramSpecializationConstant(program, 4, sizeof count, &count), CL_INVALID_SPEC_ID);
    EQUAL(clSetProgramSpecializationConstant(program, 2, sizeof count, &count), CL_INVALID_VALUE);
    EQUAL(clSetProgramSpecializationConstant(program, 1, sizeof count, NULL), CL_INVALID_VALUE);
    EQUAL(clSetProgramSpecializationConstant(from_source(" "), 1, sizeof count, &count), CL_INVALID_PROGRAM);

    size_t size = INFO(size_t, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
    const unsigned char *binary = malloc(size);
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    cl_program restored = MADE(clCreateProgramWithBinary(context, 1, &device, &size, &binary, NULL, &status));
    OK(clBuildProgram(restored, 0, NULL, "", NULL, NULL));
    EQUAL(result_of(restored, "specialised"), -250);
}

static void arguments(void) {
    cl_kernel kernel = kernel_of(built_module("features.spv"), "arguments");
    const char *types[] = {"int*", "struct record", "float*", "float4*", "image2d_t", "sampler_t"};
    for (cl_uint i = 0; i < 6; i++) HOLDS(strcmp(TEXT(clGetKernelArgInfo, kernel, i, CL_KERNEL_ARG_TYPE_NAME), types[i]) == 0);
    EQUAL(INFO(cl_uint, clGetKernelArgInfo, kernel, 2, CL_KERNEL_ARG_ADDRESS_QUALIFIER), CL_KERNEL_ARG_ADDRESS_LOCAL);
    EQUAL(INFO(cl_uint, clGetKernelArgInfo, kernel, 3, CL_KERNEL_ARG_ADDRESS_QUALIFIER), CL_KERNEL_ARG_ADDRESS_CONSTANT);
    EQUAL(INFO(cl_uint, clGetKernelArgInfo, kernel, 4, CL_KERNEL_ARG_ACCESS_QUALIFIER), CL_KERNEL_ARG_ACCESS_READ_ONLY);
    EQUAL(INFO(cl_ulong, clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_TYPE_QUALIFIER), CL_KERNEL_ARG_TYPE_RESTRICT);
    HOLDS(strcmp(TEXT(clGetKernelArgInfo, kernel, 1, CL_KERNEL_ARG_NAME), "given") == 0);

    const struct { cl_char small; cl_float3 vector; cl_long large; } given = {-3, {{1.5f, 2, 3}}, 1l << 40};
    const cl_image_format format = {CL_R, CL_SIGNED_INT8};
    cl_char texels[] = {1, -2};
    set_object(kernel, 0, out);
    OK(clSetKernelArg(kernel, 1, sizeof given, &given));
    OK(clSetKernelArg(kernel, 2, 16, NULL));
    set_object(kernel, 3, zeroed_buffer(16));
    set_object(kernel, 4, MADE(clCreateImage2D(context, CL_MEM_COPY_HOST_PTR, &format, 2, 1, 0, texels, &status)));
    set_object(kernel, 5, MADE(clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST, &status)));
    OK(clEnqueueTask(queue, kernel, NO_EVENTS));
    EQUAL(int_at(out, 0), -2);
}

static cl_program compiled(cl_program program) {
    OK(clCompileProgram(program, 0, NULL, "", 0, NULL, NULL, NULL, NULL));
    return program;
}

static void linking(void) {
    cl_program user = from_module("user.spv");
    EQUAL(clBuildProgram(user, 0, NULL, "", NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    HOLDS(strstr(TEXT(clGetProgramBuildInfo, user, device, CL_PROGRAM_BUILD_LOG), "'twice' is used but never defined"));
    cl_program providers[] = {from_module("provider.spv"), from_source("constant int base = 4; int twice(int x) { return x + x; }")};
    for (int i = 0; i < 2; i++) {
        cl_program both[] = {compiled(user), compiled(providers[i])};
        EQUAL(result_of(MADE(clLinkProgram(context, 0, NULL, "", 2, both, NULL, NULL, &status)), "use"), i ? 8 : 42);
    }
}

static void damage(void) {
    size_t size;
    const char *bytes = file_contents("features.spv", &size);
    REFUSED(clCreateProgramWithIL(context, NULL, size, &status), CL_INVALID_VALUE);
    REFUSED(clCreateProgramWithIL(context, bytes, 0, &status), CL_INVALID_VALUE);
    REFUSED(clCreateProgramWithIL(context, bytes, size - 1, &status), CL_INVALID_VALUE);
    REFUSED(clCreateProgramWithIL(context, bytes + 4, size - 4, &status), CL_INVALID_VALUE);
    cl_program cut = MADE(clCreateProgramWithIL(context, bytes, size - 4, &status));
    EQUAL(clBuildProgram(cut, 0, NULL, "", NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
    HOLDS(strstr(TEXT(clGetProgramBuildInfo, cut, device, CL_PROGRAM_BUILD_LOG), "(OpFunction): the module ends within"));
}

static void test(void) {
    out = zeroed_buffer(sizeof(cl_int));
    queries();
    constants();
    arguments();
    linking();
    damage();
}
