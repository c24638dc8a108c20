/* Calls from many threads and from callbacks. */
#include "check.h"

#include <pthread.h>

enum { THREADS = 4, ROUNDS = 500 };

static const char *SOURCE = "kernel void add(global int *p, int n) { atomic_add(p, n); }";

/* Each thread builds its own kernel, and uses both a queue of its own and the common one. */
static void *add_from_thread(void *total) {
    cl_program program = clCreateProgramWithSource(context, 1, &SOURCE, NULL, NULL);
    OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel add = clCreateKernel(program, "add", NULL);
    cl_command_queue own = clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    set_object(add, 0, total);
    for (cl_int round = 1; round <= ROUNDS; round++) {
        cl_event first, second;
        OK(clSetKernelArg(add, 1, sizeof round, &round));
        OK(clEnqueueTask(queue, add, 0, NULL, &first));
        OK(clEnqueueTask(own, add, 1, &first, &second));
        if (round % 3 == 0) OK(clWaitForEvents(1, &second));
        if (round % 7 == 0) OK(clFinish(queue));
        OK(clReleaseEvent(first));
        OK(clReleaseEvent(second));
    }
    OK(clFinish(own));
    return NULL;
}

static void threads_share_a_context_and_a_queue(void) {
    cl_mem total = zeroed_buffer(4);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) OK(pthread_create(&threads[i], NULL, add_from_thread, total));
    for (int i = 0; i < THREADS; i++) OK(pthread_join(threads[i], NULL));
    EQUAL(int_at(total, 0), THREADS * ROUNDS * (ROUNDS + 1));
}

static cl_kernel relayed;
static cl_event finished;

static void CL_CALLBACK relay(cl_event previous, cl_int reached, void *remaining) {
    cl_event next;
    if (!remaining) return OK(clSetUserEventStatus(finished, CL_COMPLETE));
    OK(clEnqueueTask(queue, relayed, 0, NULL, &next));
    OK(clSetEventCallback(next, CL_COMPLETE, relay, (void *)((intptr_t)remaining - 1)));
    OK(clReleaseEvent(next));
}

static void callbacks_enqueue_the_next_command(void) {
    cl_mem total = zeroed_buffer(4);
    relayed = kernel_of(built(SOURCE, NULL), "add");
    finished = MADE(clCreateUserEvent(context, &status));
    set_object(relayed, 0, total);
    OK(clSetKernelArg(relayed, 1, sizeof(cl_int), &(cl_int){1}));
    relay(NULL, CL_COMPLETE, (void *)ROUNDS);
    OK(clWaitForEvents(1, &finished));
    EQUAL(int_at(total, 0), ROUNDS);
}

/* A launch must not hold the calling thread, and must start although nobody waits for it. */
static void a_running_kernel_talks_with_the_host(void) {
    volatile cl_int *flags = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, 8, 0);
    flags[0] = flags[1] = 0;
    const char *source = "kernel void greet(global atomic_int *flags) {"
                         "    atomic_store(flags, 1); while (!atomic_load(flags + 1)); atomic_store(flags, 2); }";
    cl_kernel greet = kernel_of(built(source, "-cl-std=CL3.0"), "greet");
    OK(clSetKernelArgSVMPointer(greet, 0, (void *)flags));
    OK(clEnqueueTask(queue, greet, NO_EVENTS));
    while (flags[0] != 1) usleep(100);
    flags[1] = 1;
    OK(clFinish(queue));
    EQUAL(flags[0], 2);
}

static void test(void) {
    threads_share_a_context_and_a_queue();
    callbacks_enqueue_the_next_command();
    a_running_kernel_talks_with_the_host();
}
