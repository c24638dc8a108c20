/* Splits a search between sub-devices, and times each part through its event.
 *
 *     warploom run examples/opencl/sub_devices.c -lOpenCL
 */
#include "common.h"

enum { COUNT = 1 << 18, MAX_PARTS = 4 };

static cl_uint steps[COUNT];

/* Splits the device into 1, 2 or 4 equal parts, and returns their number. */
static cl_uint split(cl_device_id device, cl_device_id *parts) {
    cl_uint units, count = MAX_PARTS;
    CHECK(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL));
    while (count > units) count /= 2;

    cl_device_partition_property by_counts[MAX_PARTS + 3] = {CL_DEVICE_PARTITION_BY_COUNTS};
    for (cl_uint i = 0; i < count; i++) by_counts[1 + i] = units / count;
    CHECK(clCreateSubDevices(device, by_counts, count, parts, NULL));
    return count;
}

static cl_ulong time_of(cl_event event, cl_profiling_info moment) {
    cl_ulong nanoseconds;
    CHECK(clGetEventProfilingInfo(event, moment, sizeof nanoseconds, &nanoseconds, NULL));
    return nanoseconds;
}

int main(void) {
    cl_device_id parts[MAX_PARTS];
    cl_uint count = split(first_gpu(), parts);
    cl_int status;
    cl_context context = clCreateContext(NULL, count, parts, NULL, NULL, &status);
    CHECK(status);
    cl_kernel kernel = build_kernel(context, "sub_devices.cl", "collatz");

    size_t share = COUNT / count, bytes = share * sizeof *steps;
    cl_queue_properties profiled[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
    cl_event launches[MAX_PARTS], reads[MAX_PARTS];
    for (cl_uint i = 0; i < count; i++) {
        cl_command_queue queue = clCreateCommandQueueWithProperties(context, parts[i], profiled, &status);
        CHECK(status);
        cl_mem buffer = clCreateBuffer(context, CL_MEM_WRITE_ONLY, bytes, NULL, &status);
        CHECK(status);
        size_t first = i * share;
        CHECK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
        CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, &first, &share, NULL, 0, NULL, &launches[i]));
        CHECK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, bytes, steps + first, 0, NULL, &reads[i]));
        /* Releasing a queue flushes it. Its commands keep what they use alive. */
        clReleaseMemObject(buffer);
        clReleaseCommandQueue(queue);
    }
    CHECK(clWaitForEvents(count, reads));

    cl_ulong origin = time_of(launches[0], CL_PROFILING_COMMAND_QUEUED);
    for (cl_uint i = 0; i < count; i++) {
        double start = (time_of(launches[i], CL_PROFILING_COMMAND_START) - origin) / 1e6;
        double end = (time_of(launches[i], CL_PROFILING_COMMAND_END) - origin) / 1e6;
        printf("sub-device %u ran from %.2f to %.2f ms\n", i, start, end);
        clReleaseEvent(launches[i]);
        clReleaseEvent(reads[i]);
        clReleaseDevice(parts[i]);
    }

    int longest = 0;
    for (int n = 0; n < COUNT; n++)
        if (steps[n] > steps[longest]) longest = n;
    printf("below %d, the longest path starts at %d and has %u steps\n", COUNT, longest, steps[longest]);

    clReleaseKernel(kernel);
    clReleaseContext(context);
    return EXIT_SUCCESS;
}
