// An out-of-order queue, buffers in the program's own memory, and both kinds of barrier. With an argument, nothing
// orders the two kernels.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>

static const char *source =
    "kernel void fill(global int *data, local int *first, local int *second) {\n"
    "    int l = get_local_id(0);\n"
    "    first[l] = l, second[l] = 1, data[l] = 0;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);\n"
    "    data[63 - l] += first[l ^ 1] * second[l ^ 2];\n"
    "}\n"
    "kernel void twice(global int *data) { data[get_global_id(0)] *= 2; }\n";

int main(int argc, char **argv) {
    static _Alignas(128) int data[64];
    size_t size = 64;
    cl_platform_id platform;
    cl_device_id device;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0};
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, properties, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, "", NULL, NULL);
    cl_kernel fill = clCreateKernel(program, "fill", NULL), twice = clCreateKernel(program, "twice", NULL);
    cl_mem buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof data, data, NULL);
    clSetKernelArg(fill, 0, sizeof buffer, &buffer);
    clSetKernelArg(fill, 1, sizeof data, NULL);
    clSetKernelArg(fill, 2, sizeof data, NULL);
    clSetKernelArg(twice, 0, sizeof buffer, &buffer);

    // The host holds everything back, so that it sees no command end.
    cl_event go = clCreateUserEvent(context, NULL), filled;
    clEnqueueNDRangeKernel(queue, fill, 1, NULL, &size, &size, 1, &go, &filled);
    clEnqueueNDRangeKernel(queue, twice, 1, NULL, &size, &size, 1, argc > 1 ? &go : &filled, NULL);
    clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL);
    clEnqueueNDRangeKernel(queue, twice, 1, NULL, &size, &size, 0, NULL, NULL);
    clSetUserEventStatus(go, CL_COMPLETE);
    clFinish(queue);
    clEnqueueNDRangeKernel(queue, twice, 1, NULL, &size, &size, 0, NULL, NULL);
    clFinish(queue);
    printf("%d\n", data[0]);
    clReleaseMemObject(buffer);
}
