/* The order of commands, user events, callbacks and profiling times. */
#include "check.h"

#include <stdatomic.h>

static cl_event user_event(void) { return MADE(clCreateUserEvent(context, &status)); }

static cl_event put(cl_command_queue on, cl_mem buffer, cl_int value, cl_event after) {
    cl_event event;
    OK(clEnqueueFillBuffer(on, buffer, &value, sizeof value, 0, sizeof value, !!after, after ? &after : NULL, &event));
    return event;
}

static void an_in_order_queue_waits_behind_a_user_event(void) {
    cl_mem buffer = zeroed_buffer(4);
    cl_event gate = user_event();
    put(queue, buffer, 1, gate);
    cl_event second = put(queue, buffer, 2, NULL);
    HOLDS(STATUS(second) > CL_RUNNING);
    EQUAL(clSetUserEventStatus(gate, CL_RUNNING), CL_INVALID_VALUE);
    EQUAL(clSetUserEventStatus(second, CL_COMPLETE), CL_INVALID_EVENT);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    EQUAL(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);
    while (STATUS(second) > CL_COMPLETE) usleep(100); /* No flush and no wait is needed. */
    EQUAL(int_at(buffer, 0), 2);
}

static void an_out_of_order_queue_passes_it_up_to_a_barrier(void) {
    cl_command_queue loose = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_mem buffer = zeroed_buffer(4);
    cl_event gate = user_event(), marker;
    put(loose, buffer, 1, gate);
    OK(clEnqueueMarker(loose, &marker));
    cl_event passing = put(loose, buffer, 2, NULL);
    OK(clWaitForEvents(1, &passing));
    cl_int *mapped = MADE(clEnqueueMapBuffer(loose, buffer, CL_TRUE, CL_MAP_READ, 0, 4, NO_EVENTS, &status));
    EQUAL(*mapped, 2);
    OK(clEnqueueUnmapMemObject(loose, buffer, mapped, NO_EVENTS));
    OK(clEnqueueBarrier(loose));
    cl_event held = put(loose, buffer, 3, NULL);
    HOLDS(STATUS(marker) > CL_RUNNING && STATUS(held) > CL_RUNNING);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(loose));
    EQUAL(int_at(buffer, 0), 3);
}

static void a_failed_event_cancels_only_what_waits_for_it(cl_command_queue on) {
    cl_mem buffer = zeroed_buffer(4);
    cl_event gate = user_event();
    cl_event cancelled = put(on, buffer, 1, gate);
    OK(clSetUserEventStatus(gate, -77));
    EQUAL(clWaitForEvents(1, &cancelled), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    HOLDS(STATUS(gate) == -77 && STATUS(cancelled) < 0);
    cl_int value;
    EQUAL(clEnqueueReadBuffer(on, buffer, CL_TRUE, 0, 4, &value, 1, &gate, NULL),
          CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    OK(clEnqueueReadBuffer(on, buffer, CL_TRUE, 0, 4, &value, NO_EVENTS));
    EQUAL(value, 0);
}

static void wait_lists_are_checked(void) {
    cl_event foreign = MADE(clCreateUserEvent(new_context(), &status)), own = user_event(), released = user_event();
    OK(clReleaseEvent(released));
    EQUAL(clEnqueueMarkerWithWaitList(queue, 1, NULL, NULL), CL_INVALID_EVENT_WAIT_LIST);
    EQUAL(clEnqueueMarkerWithWaitList(queue, 0, &own, NULL), CL_INVALID_EVENT_WAIT_LIST);
    EQUAL(clEnqueueMarkerWithWaitList(queue, 1, &released, NULL), CL_INVALID_EVENT_WAIT_LIST);
    EQUAL(clEnqueueMarkerWithWaitList(queue, 1, &foreign, NULL), CL_INVALID_CONTEXT);
    EQUAL(clEnqueueWaitForEvents(queue, 1, &released), CL_INVALID_EVENT);
    EQUAL(clWaitForEvents(2, (cl_event[]){own, foreign}), CL_INVALID_CONTEXT);
}

static atomic_int calls[CL_QUEUED];

static void CL_CALLBACK count_call(cl_event event, cl_int reached, void *unused) {
    EQUAL(INFO(cl_uint, clGetEventInfo, event, CL_EVENT_COMMAND_TYPE), CL_COMMAND_FILL_BUFFER);
    calls[reached]++;
}

static void callbacks_run_once_even_for_a_released_event(void) {
    cl_event gate = user_event(), event = put(queue, zeroed_buffer(4), 1, gate);
    for (cl_int trigger = CL_COMPLETE; trigger <= CL_SUBMITTED; trigger++)
        OK(clSetEventCallback(event, trigger, count_call, NULL));
    EQUAL(clSetEventCallback(event, CL_QUEUED, count_call, NULL), CL_INVALID_VALUE);
    OK(clReleaseEvent(event));
    EQUAL(calls[CL_RUNNING] + calls[CL_COMPLETE], 0);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    while (!calls[CL_COMPLETE]) usleep(100);
    HOLDS(calls[CL_SUBMITTED] == 1 && calls[CL_RUNNING] == 1 && calls[CL_COMPLETE] == 1);
}

static void times_lie_between_two_readings_of_the_timer(void) {
    cl_command_queue profiled = new_queue(CL_QUEUE_PROFILING_ENABLE);
    cl_ulong before, after, time;
    OK(clGetHostTimer(device, &before));
    cl_event gate = user_event(), event = put(profiled, zeroed_buffer(4), 1, gate);
    EQUAL(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, 8, &time, NULL), CL_PROFILING_INFO_NOT_AVAILABLE);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(profiled));
    OK(clGetDeviceAndHostTimer(device, &after, &time));
    for (cl_profiling_info moment = CL_PROFILING_COMMAND_QUEUED; moment <= CL_PROFILING_COMMAND_COMPLETE; moment++) {
        time = INFO(cl_ulong, clGetEventProfilingInfo, event, moment);
        HOLDS(before <= time && time <= after);
        before = time;
    }
    EQUAL(clGetEventProfilingInfo(gate, CL_PROFILING_COMMAND_END, 8, &time, NULL), CL_PROFILING_INFO_NOT_AVAILABLE);
}

enum { COMMANDS = 400, QUEUES = 4 };
static atomic_int ticks;
static int ran_at[COMMANDS];

static void CL_CALLBACK note_turn(void *index) { ran_at[*(int *)index] = ++ticks; }

/* Even queues are in order. Each command also waits for up to two earlier ones, and some for a user event. */
static void a_random_graph_runs_in_an_allowed_order(void) {
    cl_command_queue queues[QUEUES];
    for (int q = 0; q < QUEUES; q++) queues[q] = new_queue(q % 2 ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0);
    cl_event events[COMMANDS], gate = user_event();
    int follows[COMMANDS][3] = {0}, latest[QUEUES] = {0};
    for (int i = 0; i < COMMANDS; i++) {
        int q = i ? below(QUEUES) : 0, count = i ? below(3) : 0;
        cl_event waits[3];
        for (int k = 0; k < count; k++) waits[k] = events[follows[i][k] = below(i)];
        if (below(50) == 0) waits[count++] = gate;
        if (q % 2 == 0) follows[i][2] = latest[q];
        latest[q] = i;
        OK(clEnqueueNativeKernel(queues[q], note_turn, &i, sizeof i, 0, NULL, NULL, count, count ? waits : NULL,
                                 &events[i]));
    }
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    for (int q = 0; q < QUEUES; q++) OK(clFinish(queues[q]));
    EQUAL(ticks, COMMANDS);
    for (int i = 0; i < COMMANDS; i++)
        for (int k = 0; k < 3; k++) HOLDS(follows[i][k] == 0 || ran_at[follows[i][k]] < ran_at[i]);
}

static void a_long_chain_needs_no_deep_stack(void) {
    cl_command_queue loose = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_mem buffer = zeroed_buffer(4);
    cl_event gate = user_event(), last = gate;
    for (int i = 1; i <= 50000; i++) last = put(loose, buffer, i, last);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clWaitForEvents(1, &last));
    EQUAL(int_at(buffer, 0), 50000);
}

static void test(void) {
    an_in_order_queue_waits_behind_a_user_event();
    an_out_of_order_queue_passes_it_up_to_a_barrier();
    a_failed_event_cancels_only_what_waits_for_it(queue);
    a_failed_event_cancels_only_what_waits_for_it(new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE));
    wait_lists_are_checked();
    callbacks_run_once_even_for_a_released_event();
    times_lie_between_two_readings_of_the_timer();
    a_random_graph_runs_in_an_allowed_order();
    a_long_chain_needs_no_deep_stack();
}
