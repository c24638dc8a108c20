/* Devices, contexts and queues, and the life of handles. */
#include "check.h"

#include <dirent.h>

static int count_threads(void) {
    int entries = 0;
    for (DIR *tasks = opendir("/proc/self/task"); readdir(tasks);) entries++;
    return entries - 2;
}

static void queries_follow_the_size_protocol(void) {
    char name[64];
    size_t size;
    OK(clGetPlatformInfo(platform, CL_PLATFORM_NAME, 0, NULL, &size));
    EQUAL(size, sizeof "Warploom");
    EQUAL(clGetPlatformInfo(platform, CL_PLATFORM_NAME, size - 1, name, NULL), CL_INVALID_VALUE);
    EQUAL(clGetDeviceInfo(device, CL_PLATFORM_NAME, sizeof name, name, NULL), CL_INVALID_VALUE);

    /* The numbers of OpenCL 3.0's queries have these gaps. */
    for (cl_device_info query = CL_DEVICE_TYPE; query <= CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED; query++) {
        int undefined = query == 0x105F || (query >= 0x106A && query <= 0x106E);
        if (!undefined) EQUAL(clGetDeviceInfo(device, query, 0, NULL, &size) ? query : 0, 0);
    }
}

static void the_cpu_answers_as_a_gpu(void) {
    cl_device_id found;
    cl_uint count;
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &found, &count));
    HOLDS(found == device && count == 1);
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &found, NULL));
    EQUAL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ACCELERATOR, 1, &found, NULL), CL_DEVICE_NOT_FOUND);
    EQUAL(clGetDeviceIDs(platform, 0, 1, &found, NULL), CL_INVALID_DEVICE_TYPE);
    EQUAL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, &found, NULL), CL_INVALID_VALUE);
}

static void properties_are_checked_and_kept(void) {
    cl_context_properties twice[] = {CL_CONTEXT_PLATFORM, (intptr_t)platform, CL_CONTEXT_PLATFORM, (intptr_t)platform,
                                     0};
    REFUSED(clCreateContext(twice, 1, &device, NULL, NULL, &status), CL_INVALID_PROPERTY);
    REFUSED(clCreateContext(NULL, 1, &device, NULL, &status, &status), CL_INVALID_VALUE);
    cl_context typed = MADE(clCreateContextFromType(twice + 2, CL_DEVICE_TYPE_GPU, NULL, NULL, &status));
    cl_context_properties kept[3];
    OK(clGetContextInfo(typed, CL_CONTEXT_PROPERTIES, sizeof kept, kept, NULL));
    EQUAL(memcmp(kept, twice + 2, sizeof kept), 0);

    cl_queue_properties on_device[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
                                       0};
    REFUSED(clCreateCommandQueueWithProperties(context, device, on_device, &status), CL_INVALID_QUEUE_PROPERTIES);
    REFUSED(clCreateCommandQueue(context, device, 1 << 20, &status), CL_INVALID_VALUE);
    cl_command_queue plain = new_queue(0);
    OK(clSetCommandQueueProperty(plain, CL_QUEUE_PROFILING_ENABLE, CL_TRUE, NULL));
    EQUAL(INFO(cl_bitfield, clGetCommandQueueInfo, plain, CL_QUEUE_PROPERTIES), CL_QUEUE_PROFILING_ENABLE);
}

#define DIES_ON_RELEASE(Type, call, code) \
    do { \
        __auto_type object = MADE(call); \
        OK(clRetain##Type(object)); \
        OK(clRelease##Type(object)); \
        OK(clRelease##Type(object)); \
        __auto_type successor = MADE(call); \
        EQUAL(clRetain##Type(object), code); \
        EQUAL(clRelease##Type(object), code); \
        EQUAL(clRetain##Type((void *)device), code); \
        OK(clRelease##Type(successor)); \
    } while (0)

static void released_and_mistyped_handles_are_refused(void) {
    const char *source = "kernel void idle(void) {}";
    cl_program program = built(source, "");
    DIES_ON_RELEASE(Context, clCreateContext(NULL, 1, &device, NULL, NULL, &status), CL_INVALID_CONTEXT);
    DIES_ON_RELEASE(CommandQueue, clCreateCommandQueue(context, device, 0, &status), CL_INVALID_COMMAND_QUEUE);
    DIES_ON_RELEASE(MemObject, clCreateBuffer(context, 0, 4, NULL, &status), CL_INVALID_MEM_OBJECT);
    DIES_ON_RELEASE(Sampler, clCreateSamplerWithProperties(context, NULL, &status), CL_INVALID_SAMPLER);
    DIES_ON_RELEASE(Program, clCreateProgramWithSource(context, 1, &source, NULL, &status), CL_INVALID_PROGRAM);
    DIES_ON_RELEASE(Kernel, clCreateKernel(program, "idle", &status), CL_INVALID_KERNEL);
    DIES_ON_RELEASE(Event, clCreateUserEvent(context, &status), CL_INVALID_EVENT);
}

static char ends[8];

static void CL_CALLBACK note_buffer(cl_mem buffer, void *letter) { strcat(ends, letter); }

static void CL_CALLBACK note_context(cl_context context, void *letter) { strcat(ends, letter); }

static void children_keep_their_parents_alive(void) {
    cl_context own = new_context();
    cl_mem parent = MADE(clCreateBuffer(own, 0, 64, NULL, &status));
    cl_mem child = MADE(clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, 8}, &status));
    OK(clSetContextDestructorCallback(own, note_context, "d"));
    OK(clSetMemObjectDestructorCallback(parent, note_buffer, "c"));
    OK(clSetMemObjectDestructorCallback(parent, note_buffer, "b"));
    OK(clSetMemObjectDestructorCallback(child, note_buffer, "a"));
    OK(clReleaseMemObject(parent));
    OK(clReleaseContext(own));
    EQUAL(strlen(ends), 0);

    EQUAL(INFO(cl_context, clGetMemObjectInfo, child, CL_MEM_CONTEXT), own);
    EQUAL(INFO(cl_uint, clGetContextInfo, own, CL_CONTEXT_NUM_DEVICES), 1);
    EQUAL(clReleaseContext(own), CL_INVALID_CONTEXT);
    OK(clReleaseMemObject(child));
    EQUAL(strcmp(ends, "abcd"), 0);
}

/* The test runs with WARPLOOM_THREADS=2. */
static void sub_devices_share_a_context(void) {
    cl_device_id parts[2];
    cl_device_partition_property equally[] = {CL_DEVICE_PARTITION_EQUALLY, 1, 0};
    cl_device_partition_property too_many[] = {CL_DEVICE_PARTITION_BY_COUNTS, 2, 1, 0, 0};
    EQUAL(clCreateSubDevices(device, too_many, 2, parts, NULL), CL_INVALID_DEVICE_PARTITION_COUNT);
    EQUAL(clCreateSubDevices(device, equally, 1, parts, NULL), CL_INVALID_VALUE);
    OK(clCreateSubDevices(device, equally, 2, parts, NULL));
    EQUAL(INFO(cl_device_id, clGetDeviceInfo, parts[1], CL_DEVICE_PARENT_DEVICE), device);
    EQUAL(INFO(cl_uint, clGetDeviceInfo, parts[1], CL_DEVICE_MAX_COMPUTE_UNITS), 1);

    context = MADE(clCreateContext(NULL, 2, parts, NULL, NULL, &status));
    REFUSED(clCreateCommandQueue(context, device, 0, &status), CL_INVALID_DEVICE);
    cl_kernel grow = kernel_of(built("kernel void grow(global int *n) { *n = 2 * *n + 1; }", ""), "grow");
    cl_mem number = zeroed_buffer(4);
    set_object(grow, 0, number);
    cl_event last = NULL;
    for (int i = 0; i < 10; i++) {
        queue = MADE(clCreateCommandQueue(context, parts[i % 2], 0, &status));
        OK(clEnqueueTask(queue, grow, i > 0, i > 0 ? &last : NULL, &last));
    }
    EQUAL(int_at(number, 0), 1023);
    OK(clReleaseDevice(parts[0]));
    EQUAL(clRetainDevice(parts[0]), CL_INVALID_DEVICE);
}

static void absent_features_give_errors(void) {
    REFUSED(clCreatePipe(context, 0, 4, 4, NULL, &status), CL_INVALID_OPERATION);
    REFUSED(clCreateProgramWithBuiltInKernels(context, 1, &device, "blur", &status), CL_INVALID_VALUE);
    EQUAL(clGetExtensionFunctionAddressForPlatform(platform, "clNoSuchCallKHR"), NULL);
}

static void test(void) {
    EQUAL(count_threads(), 1);
    queries_follow_the_size_protocol();
    the_cpu_answers_as_a_gpu();
    properties_are_checked_and_kept();
    released_and_mistyped_handles_are_refused();
    children_keep_their_parents_alive();
    absent_features_give_errors();
    sub_devices_share_a_context();
}
