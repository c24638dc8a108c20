/* What a queue promises on any device, without a kernel: fills, waits for the host, callbacks and times. */
#include "../opencl_api/check.h"

enum { BYTES = 1 << 14 };

static void fills_repeat_their_pattern(void) {
    static unsigned char expected[BYTES], got[BYTES], pattern[128];
    cl_mem buffer = zeroed_buffer(BYTES);
    for (int round = 0; round < 200; round++) {
        size_t length = 1 << below(8), count = 1 + below(BYTES / length / 2), start = below(BYTES / length / 2) * length;
        size_t period = 1 << below(8);
        scramble(pattern, length);
        for (size_t i = period; i < length; i++) pattern[i] = pattern[i - period];
        for (size_t i = 0; i < count * length; i++) expected[start + i] = pattern[i % length];
        OK(clEnqueueFillBuffer(queue, buffer, pattern, length, start, count * length, NO_EVENTS));
        OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, BYTES, got, NO_EVENTS));
        HOLDS(!memcmp(got, expected, BYTES));
    }
}

static void a_box_of_an_image_is_filled(void) {
    enum { SIDE = 9 };
    static cl_uint texels[SIDE][SIDE][SIDE][4], colour[4] = {1, 2, 3, 4};
    cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT32};
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE3D, SIDE, SIDE, SIDE};
    cl_mem image = MADE(clCreateImage(context, CL_MEM_COPY_HOST_PTR, &format, &shape, texels, &status));
    OK(clEnqueueFillImage(queue, image, colour, SIZES(1, 2, 3), SIZES(5, 7, 2), NO_EVENTS));
    OK(clEnqueueReadImage(queue, image, CL_TRUE, SIZES(0, 0, 0), SIZES(SIDE, SIDE, SIDE), 0, 0, texels, NO_EVENTS));
    for (int z = 0; z < SIDE; z++)
        for (int y = 0; y < SIDE; y++)
            for (int x = 0; x < SIDE; x++) EQUAL(texels[z][y][x][3], x >= 1 && x < 6 && y >= 2 && z >= 3 && z < 5 ? 4 : 0);
}

static void CL_CALLBACK relay(cl_event event, cl_int outcome, void *next) { OK(clSetUserEventStatus(next, outcome)); }

static void commands_wait_for_the_host_and_end_unasked(cl_command_queue_properties properties) {
    cl_command_queue first = new_queue(properties), second = new_queue(properties);
    cl_event gate = MADE(clCreateUserEvent(context, &status)), relayed = MADE(clCreateUserEvent(context, &status));
    cl_event written, read;
    cl_mem buffer = zeroed_buffer(sizeof(int));
    int source = 1, result = 0;
    OK(clEnqueueWriteBuffer(first, buffer, CL_FALSE, 0, sizeof source, &source, 1, &gate, &written));
    OK(clEnqueueReadBuffer(second, buffer, CL_FALSE, 0, sizeof result, &result, 1, &written, &read));
    OK(clSetEventCallback(read, CL_COMPLETE, relay, relayed));
    HOLDS(STATUS(read) > CL_COMPLETE);
    source = 2;
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clWaitForEvents(1, &relayed));
    EQUAL(result, 2);
}

static void a_failed_event_skips_only_what_waits_for_it(void) {
    cl_event gate = MADE(clCreateUserEvent(context, &status)), skipped;
    cl_mem buffer = zeroed_buffer(2 * sizeof(int));
    int one = 1;
    OK(clEnqueueFillBuffer(queue, buffer, &one, sizeof one, 0, sizeof one, 1, &gate, &skipped));
    OK(clEnqueueFillBuffer(queue, buffer, &one, sizeof one, sizeof one, sizeof one, NO_EVENTS));
    OK(clSetUserEventStatus(gate, -1));
    OK(clFinish(queue));
    HOLDS(STATUS(skipped) < 0);
    EQUAL(int_at(buffer, 0), 0);
    EQUAL(int_at(buffer, 1), 1);
}

static void times_keep_the_order_of_the_commands(void) {
    cl_command_queue timed = new_queue(CL_QUEUE_PROFILING_ENABLE);
    cl_mem buffer = zeroed_buffer(BYTES);
    cl_event events[20];
    for (int i = 0; i < 20; i++) OK(clEnqueueFillBuffer(timed, buffer, &i, sizeof i, 0, BYTES, 0, NULL, &events[i]));
    OK(clFinish(timed));
    cl_ulong latest = 0;
    for (int i = 0; i < 20; i++) {
#define TIME(name) INFO(cl_ulong, clGetEventProfilingInfo, events[i], CL_PROFILING_COMMAND_##name)
        HOLDS(TIME(SUBMIT) <= TIME(START) && latest <= TIME(START) && TIME(START) < TIME(END));
        latest = TIME(END);
    }
}

static void test(void) {
    fills_repeat_their_pattern();
    a_box_of_an_image_is_filled();
    commands_wait_for_the_host_and_end_unasked(0);
    commands_wait_for_the_host_and_end_unasked(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    a_failed_event_skips_only_what_waits_for_it();
    times_keep_the_order_of_the_commands();
}
