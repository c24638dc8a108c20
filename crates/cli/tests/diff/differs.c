/* A launch that waits for the program, and gives another buffer and image on a GPU than on the CPU. */
#include "../opencl_api/check.h"

static const char *SOURCE =
    "kernel void paint(global int *sums, write_only image2d_t picture) {"
    "    uint multiprocessors;"
    "    __asm__(\"mov.u32 %0, %%nsmid;\" : \"=r\"(multiprocessors));"
    "    int on_gpu = multiprocessors > 1;"
    "    sums[2] += 1 + on_gpu;"
    "    write_imagef(picture, (int2)(1, 0), (float4)(1 + on_gpu * 1e-6f, 2, 3 + on_gpu, 4));"
    "    printf(\"painted\\n\");"
    "}";

static void test(void) {
    cl_kernel paint = kernel_of(built(SOURCE, ""), "paint");
    cl_mem sums = zeroed_buffer(16);
    cl_image_format format = {CL_RGBA, CL_FLOAT};
    set_object(paint, 0, sums);
    set_object(paint, 1, MADE(clCreateImage2D(context, 0, &format, 2, 2, 0, NULL, &status)));
    cl_event gate = MADE(clCreateUserEvent(context, &status));
    OK(clEnqueueTask(queue, paint, 1, &gate, NULL));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    EQUAL(int_at(sums, 2), 2);
}
