/* What the tests of the OpenCL API share. A test prints each broken expectation, and then exits with 1. */
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static cl_platform_id platform;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
/* Calls that make an object put their error code here. */
static cl_int status;
static int failures;

static inline void expect_equal(long long got, long long wanted, const char *what, int line) {
    if (got != wanted && failures++ < 20) printf("line %d: %s is %lld, not %lld\n", line, what, got, wanted);
}

#define EQUAL(got, wanted) expect_equal((long long)(got), (long long)(wanted), #got, __LINE__)
#define HOLDS(condition) EQUAL(!!(condition), 1)
#define OK(call) EQUAL(call, CL_SUCCESS)
#define MADE(call) \
    ({ \
        __typeof__(call) made = call; \
        expect_equal(status, CL_SUCCESS, #call, __LINE__); \
        made; \
    })
#define REFUSED(call, code) (EQUAL(call, NULL), expect_equal(status, code, #call, __LINE__))
/* The answer of a clGet*Info call, which must have the size of `type`. */
#define INFO(type, query, ...) \
    ({ \
        type answer = {0}; \
        size_t answer_size; \
        OK(query(__VA_ARGS__, sizeof answer, &answer, &answer_size)); \
        EQUAL(answer_size, sizeof answer); \
        answer; \
    })
#define TEXT(query, ...) \
    ({ \
        static char text[8192]; \
        OK(query(__VA_ARGS__, sizeof text, text, NULL)); \
        text; \
    })
#define STATUS(event) INFO(cl_int, clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS)
#define SIZES(...) ((size_t[]){__VA_ARGS__})
#define NO_EVENTS 0, NULL, NULL

/* A seeded number below `limit`. */
static inline size_t below(size_t limit) {
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (state >> 33) % limit;
}

static inline void scramble(void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) ((unsigned char *)bytes)[i] = below(256);
}

static inline cl_context new_context(void) { return MADE(clCreateContext(NULL, 1, &device, NULL, NULL, &status)); }

static inline cl_command_queue new_queue(cl_command_queue_properties properties) {
    return MADE(clCreateCommandQueue(context, device, properties, &status));
}

static inline cl_mem zeroed_buffer(size_t size) {
    void *zeros = calloc(size, 1);
    cl_mem buffer = MADE(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, size, zeros, &status));
    free(zeros);
    return buffer;
}

static inline cl_int int_at(cl_mem buffer, size_t index) {
    cl_int value = -1;
    OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, index * sizeof value, sizeof value, &value, NO_EVENTS));
    return value;
}

static inline cl_program from_source(const char *source) {
    return MADE(clCreateProgramWithSource(context, 1, &source, NULL, &status));
}

static inline cl_program built(const char *source, const char *options) {
    cl_program program = from_source(source);
    OK(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    return program;
}

static inline cl_kernel kernel_of(cl_program program, const char *name) {
    return MADE(clCreateKernel(program, name, &status));
}

static inline void set_object(cl_kernel kernel, cl_uint index, void *object) {
    OK(clSetKernelArg(kernel, index, sizeof object, &object));
}

static void test(void);

int main(void) {
    setvbuf(stdout, NULL, _IONBF, 0);
    alarm(120); /* A deadlock ends the test. */
    OK(clGetPlatformIDs(1, &platform, NULL));
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL));
    context = new_context();
    queue = new_queue(0);
    test();
    return failures > 0;
}
