/* Index spaces, local memory and native kernels. */
#include "check.h"

static const char *SOURCE =
    "#define MARK(x) atomic_add(out + (x) + get_global_size(0) * (get_global_id(1) - 2), 1 + get_global_id(0))\n"
    "kernel void by_id(global int *out) { MARK(get_global_id(0) - 5); }\n"
    "kernel void by_group(global int *out) { MARK(get_group_id(0) * get_local_size(0) + get_local_id(0)); }\n"
    "kernel __attribute__((reqd_work_group_size(3, 1, 1))) void required(global int *out) { *out = get_local_size(0); }\n"
    "kernel void apart(global int *out, local char *a, local long16 *b) {\n"
    "    volatile local char own[3];\n"
    "    own[2] = 1; a[0] = 2; a[4] = 3; *b = 4;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    *out = own[2] * 1000 + a[0] * 100 + a[4] * 10 + b->s0 + (size_t)b % 128; }";

/* Whatever groups the driver chooses, each work-item runs once. */
static void covers_the_range(cl_kernel kernel, size_t width, size_t height) {
    size_t bytes = 4 * width * height;
    cl_mem out = zeroed_buffer(bytes);
    set_object(kernel, 0, out);
    OK(clEnqueueNDRangeKernel(queue, kernel, 2, SIZES(5, 2), SIZES(width, height), NULL, NO_EVENTS));
    cl_int *marks = MADE(clEnqueueMapBuffer(queue, out, CL_TRUE, CL_MAP_READ, 0, bytes, NO_EVENTS, &status));
    for (size_t i = 0; i < width * height; i++) EQUAL(marks[i], 6 + i % width);
    OK(clEnqueueUnmapMemObject(queue, out, marks, NO_EVENTS));
    OK(clReleaseMemObject(out));
}

static void the_driver_chooses_groups(cl_program program) {
    const size_t sizes[][2] = {{1, 1}, {97, 3}, {1000, 1}, {4099, 2}, {2 * 1031, 1}, {3, 1031}, {4096, 2}};
    cl_kernel by_id = kernel_of(program, "by_id"), by_group = kernel_of(program, "by_group");
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        covers_the_range(by_id, sizes[i][0], sizes[i][1]);
        covers_the_range(by_group, sizes[i][0], sizes[i][1]);
    }
    size_t local;
    clGetKernelSuggestedLocalWorkSizeKHR_fn suggest =
        clGetExtensionFunctionAddressForPlatform(platform, "clGetKernelSuggestedLocalWorkSizeKHR");
    OK(suggest(queue, by_id, 1, NULL, SIZES(1 << 24), &local));
    EQUAL(local, 256);

    cl_kernel required = kernel_of(program, "required");
    cl_mem out = zeroed_buffer(4);
    set_object(required, 0, out);
    OK(clEnqueueNDRangeKernel(queue, required, 1, NULL, SIZES(0), NULL, NO_EVENTS));
    EQUAL(int_at(out, 0), 0);
    OK(clEnqueueNDRangeKernel(queue, required, 1, NULL, SIZES(96), NULL, NO_EVENTS));
    EQUAL(int_at(out, 0), 3);
}

static void local_arguments_are_apart_and_aligned(cl_program program) {
    cl_kernel apart = kernel_of(program, "apart");
    cl_mem out = zeroed_buffer(4);
    set_object(apart, 0, out);
    OK(clSetKernelArg(apart, 1, 5, NULL));
    OK(clSetKernelArg(apart, 2, INFO(cl_ulong, clGetDeviceInfo, device, CL_DEVICE_LOCAL_MEM_SIZE) - 256, NULL));
    OK(clEnqueueTask(queue, apart, NO_EVENTS));
    EQUAL(int_at(out, 0), 1234);
}

typedef struct {
    cl_int value;
    void *target;
} Store;

static void CL_CALLBACK store(void *arguments) {
    *(cl_int *)((Store *)arguments)->target = ((Store *)arguments)->value;
}

static void a_native_kernel_gets_addresses_for_buffers(void) {
    cl_mem out = zeroed_buffer(4);
    Store arguments = {9, out};
    const void *place = &arguments.target;
    OK(clEnqueueNativeKernel(queue, store, &arguments, sizeof arguments, 1, &out, &place, NO_EVENTS));
    arguments.value = 0;
    EQUAL(int_at(out, 0), 9);
    EQUAL(clEnqueueNativeKernel(queue, store, &arguments, 12, 1, &out, &place, NO_EVENTS), CL_INVALID_VALUE);
}

static void nothing_may_be_given_as_null(void) {
    cl_kernel put = kernel_of(built("kernel void put(global int *p) { *p = 1; }", ""), "put");
    cl_mem out = zeroed_buffer(4);
    set_object(put, 0, out);
    OK(clSetKernelExecInfo(put, CL_KERNEL_EXEC_INFO_SVM_PTRS, 0, NULL));
    cl_event done;
    OK(clEnqueueNDRangeKernel(queue, put, 2, NULL, NULL, NULL, 0, NULL, &done));
    EQUAL(int_at(out, 0), 0);
    EQUAL(STATUS(done), CL_COMPLETE);
}

static void test(void) {
    cl_program program = built(SOURCE, "");
    the_driver_chooses_groups(program);
    local_arguments_are_apart_and_aligned(program);
    a_native_kernel_gets_addresses_for_buffers();
    nothing_may_be_given_as_null();
}
