/* Splits one job between all devices of a context. Each works on its own sub-buffers, which the driver moves to it.
 *
 *     warploom run --device all examples/opencl/all_devices.c -lOpenCL
 *     warploom run --cpu-devices 2 examples/opencl/all_devices.c -lOpenCL
 */
#include "common.h"

/* A share is a multiple of GRAIN numbers, so that every sub-buffer starts at an aligned offset. */
enum { COUNT = 1 << 20, GRAIN = 1024, MAX_DEVICES = 128 };

static cl_uint numbers[COUNT];
static cl_uchar is_prime[COUNT];

/* Gives device i the numbers from starts[i] to starts[i + 1]: one grain, and the rest by its compute units. */
static void share_out(const cl_device_id *devices, cl_uint count, size_t *starts) {
    size_t units_before[MAX_DEVICES + 1] = {0};
    for (cl_uint i = 0; i < count; i++) {
        cl_uint units;
        CHECK(clGetDeviceInfo(devices[i], CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL));
        units_before[i + 1] = units_before[i] + units;
    }
    size_t spare_grains = COUNT / GRAIN - count;
    for (cl_uint i = 0; i <= count; i++) starts[i] = GRAIN * (i + spare_grains * units_before[i] / units_before[count]);
}

static cl_mem part_of(cl_mem buffer, size_t first, size_t count, size_t element_size) {
    cl_int status;
    cl_buffer_region region = {first * element_size, count * element_size};
    cl_mem part = clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
    CHECK(status);
    return part;
}

int main(void) {
    cl_platform_id platform;
    cl_device_id devices[MAX_DEVICES];
    cl_uint count;
    CHECK(clGetDeviceInfo(first_gpu(), CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL));
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_DEVICES, devices, &count));
    if (count > MAX_DEVICES) count = MAX_DEVICES;
    cl_int status;
    cl_context context = clCreateContext(NULL, count, devices, NULL, NULL, &status);
    CHECK(status);
    cl_kernel kernel = build_kernel(context, "all_devices.cl", "test_primes");

    for (cl_uint i = 0; i < COUNT; i++) numbers[i] = i;
    cl_mem input = clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers, &status);
    CHECK(status);
    cl_mem output = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof is_prime, NULL, &status);
    CHECK(status);

    size_t starts[MAX_DEVICES + 1];
    share_out(devices, count, starts);
    cl_command_queue queues[MAX_DEVICES];
    cl_event launches[MAX_DEVICES];
    for (cl_uint i = 0; i < count; i++) {
        queues[i] = clCreateCommandQueueWithProperties(context, devices[i], NULL, &status);
        CHECK(status);
        size_t share = starts[i + 1] - starts[i];
        cl_mem parts[] = {part_of(input, starts[i], share, sizeof *numbers), part_of(output, starts[i], share, 1)};
        CHECK(clSetKernelArg(kernel, 0, sizeof parts[0], &parts[0]));
        CHECK(clSetKernelArg(kernel, 1, sizeof parts[1], &parts[1]));
        CHECK(clEnqueueNDRangeKernel(queues[i], kernel, 1, NULL, &share, NULL, 0, NULL, &launches[i]));
        CHECK(clFlush(queues[i]));
        clReleaseMemObject(parts[0]);
        clReleaseMemObject(parts[1]);
    }
    /* One read, on any queue, gathers what all devices wrote. */
    CHECK(clEnqueueReadBuffer(queues[0], output, CL_TRUE, 0, sizeof is_prime, is_prime, count, launches, NULL));

    for (cl_uint i = 0; i < count; i++) {
        char name[256];
        CHECK(clGetDeviceInfo(devices[i], CL_DEVICE_NAME, sizeof name, name, NULL));
        printf("device %u tested %zu numbers: %s\n", i, starts[i + 1] - starts[i], name);
        clReleaseEvent(launches[i]);
        clReleaseCommandQueue(queues[i]);
    }
    int primes = 0;
    for (int i = 0; i < COUNT; i++) primes += is_prime[i];
    printf("below %d, there are %d primes\n", COUNT, primes);

    clReleaseMemObject(input);
    clReleaseMemObject(output);
    clReleaseKernel(kernel);
    clReleaseContext(context);
    return EXIT_SUCCESS;
}
