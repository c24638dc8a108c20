/* Adds two vectors on the first GPU.
 *
 *     warploom run examples/opencl/vector_add.c -lOpenCL
 */
#include "common.h"

enum { COUNT = 1000000 };

static float a[COUNT], b[COUNT], sum[COUNT];

int main(void) {
    for (int i = 0; i < COUNT; i++) {
        a[i] = i;
        b[i] = 2 * i;
    }

    cl_context context;
    cl_command_queue queue;
    open_first_gpu(&context, &queue);
    cl_kernel kernel = build_kernel(context, "vector_add.cl", "vector_add");

    cl_int status;
    cl_mem device_a = clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof a, a, &status);
    CHECK(status);
    cl_mem device_b = clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof b, b, &status);
    CHECK(status);
    cl_mem device_sum = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof sum, NULL, &status);
    CHECK(status);

    CHECK(clSetKernelArg(kernel, 0, sizeof device_a, &device_a));
    CHECK(clSetKernelArg(kernel, 1, sizeof device_b, &device_b));
    CHECK(clSetKernelArg(kernel, 2, sizeof device_sum, &device_sum));
    size_t global_size = COUNT;
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global_size, NULL, 0, NULL, NULL));
    CHECK(clEnqueueReadBuffer(queue, device_sum, CL_TRUE, 0, sizeof sum, sum, 0, NULL, NULL));

    int right = 0;
    for (int i = 0; i < COUNT; i++) right += sum[i] == a[i] + b[i];
    printf("%d of %d sums are right\n", right, COUNT);

    clReleaseMemObject(device_a);
    clReleaseMemObject(device_b);
    clReleaseMemObject(device_sum);
    clReleaseKernel(kernel);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return right == COUNT ? EXIT_SUCCESS : EXIT_FAILURE;
}
