/* Launches that are refused or that fault. Each also gives a line on stderr. */
#include "check.h"

static int complaints;

static void CL_CALLBACK listen(const char *message, const void *data, size_t size, void *unused) {
    complaints += strstr(message, "`put`") != NULL;
}

static cl_int launch(cl_kernel kernel, cl_uint dimensions, const size_t *global, const size_t *local) {
    return clEnqueueNDRangeKernel(queue, kernel, dimensions, NULL, global, local, NO_EVENTS);
}

static void test(void) {
    context = MADE(clCreateContext(NULL, 1, &device, listen, NULL, &status));
    queue = new_queue(0);
    cl_kernel put = kernel_of(built("kernel void put(global int *out, local int *spare) { *out = 7; }", ""), "put");
    cl_mem out = zeroed_buffer(4), released = zeroed_buffer(4);
    set_object(put, 0, released);
    EQUAL(launch(put, 1, SIZES(1), NULL), CL_INVALID_KERNEL_ARGS);
    OK(clReleaseMemObject(released));
    OK(clSetKernelArg(put, 1, 1 << 30, NULL));
    EQUAL(launch(put, 1, SIZES(1), NULL), CL_INVALID_KERNEL_ARGS);
    set_object(put, 0, out);
    EQUAL(launch(put, 1, SIZES(1), NULL), CL_OUT_OF_RESOURCES);
    OK(clSetKernelArg(put, 1, 4, NULL));
    EQUAL(launch(put, 4, SIZES(1, 1, 1, 1), NULL), CL_INVALID_WORK_DIMENSION);
    EQUAL(launch(put, 1, SIZES(100), SIZES(64)), CL_INVALID_WORK_GROUP_SIZE);
    EQUAL(launch(put, 2, SIZES(64, 64), SIZES(64, 64)), CL_INVALID_WORK_GROUP_SIZE);
    EQUAL(launch(put, 1, SIZES(1ul << 40), SIZES(1)), CL_INVALID_GLOBAL_WORK_SIZE);
    EQUAL(complaints, 7);

    /* A fault is reported once, by the first call that waits, and the queue goes on. */
    cl_event event;
    set_object(put, 0, NULL);
    OK(clEnqueueTask(queue, put, 0, NULL, &event));
    EQUAL(clFinish(queue), CL_OUT_OF_RESOURCES);
    EQUAL(STATUS(event), CL_OUT_OF_RESOURCES);
    set_object(put, 0, out);
    OK(clEnqueueTask(queue, put, NO_EVENTS));
    EQUAL(int_at(out, 0), 7);
}
