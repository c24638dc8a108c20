// Makes one mistake of each sort in OpenCL's host API. The tests find lines by the comments at their ends.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

static cl_context context;

static cl_program build(const char *source) {
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 0, NULL, "", NULL, NULL); // build
    return program;
}

int main(void) {
    cl_platform_id platform;
    cl_device_id device;
    cl_int values[8];
    clGetPlatformIDs(1, &platform, NULL);
    // Questions, and no mistakes.
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ACCELERATOR, 1, &device, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    clGetDeviceInfo(device, 0x4000, sizeof values, values, NULL);

    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    build("kernel void broken() { unknown; }");
    cl_kernel kernel = clCreateKernel(build("kernel void idle(long n) {}"), "idle", NULL);
    cl_mem buffer = clCreateBuffer(context, 0, 16, NULL, NULL); // create
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL); // read
    clSetKernelArg(kernel, 0, sizeof(int), values); // argument
    size_t global = 10;
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, NULL, 0, NULL, NULL); // launch
}
