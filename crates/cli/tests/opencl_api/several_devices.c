/* One context with all devices: random commands on several queues against a model, and orders that must not confuse it. */
#include "check.h"

enum { MOST_DEVICES = 8, PARTS = 4, PART = 256, WHOLE = PARTS * PART, ROW = 32, STEPS = 3000 };

static const char *SOURCE =
    "kernel void mix(global uchar *to, global const uchar *from, uint every) {"
    "    size_t i = get_global_id(0);"
    "    if (i % every == 0) to[i] = to[i] * 3 + from[i];"
    "}"
    "kernel void bump(read_write image2d_t image) {"
    "    int2 at = (int2)(get_global_id(0), get_global_id(1));"
    "    write_imageui(image, at, (read_imageui(image, at) + at.y + 1) % 256);"
    "}"
    "global int launches = 10;"
    "kernel void count(global int *out) { *out = ++launches; }"
    "kernel void follow(global int *global *table) { *table[0] += *table[1]; }";

static cl_uint device_count, queue_count;
static cl_device_id devices[MOST_DEVICES];
/* The first `device_count` are in order, and the others are not. */
static cl_command_queue queues[2 * MOST_DEVICES];
static cl_program program;
static cl_kernel mix, bump;

typedef struct {
    cl_mem whole, image, parts[PARTS];
    /* The last command on each part. Commands on different parts are not ordered. */
    cl_event last[PARTS];
    unsigned char model[WHOLE];
    _Alignas(128) unsigned char lent[WHOLE];
} Buffer;

static const cl_mem_flags FLAGS[] = {0, CL_MEM_COPY_HOST_PTR, CL_MEM_USE_HOST_PTR,
                                     CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR};
enum { BUFFERS = sizeof FLAGS / sizeof *FLAGS };
static Buffer buffers[BUFFERS];

/* A buffer or one of its sub-buffers. */
typedef struct {
    cl_mem memory;
    size_t size;
    unsigned char *model;
    cl_event *last;
} View;

static View view_of(Buffer *buffer, int is_whole) {
    size_t part = below(PARTS);
    if (is_whole) return (View){buffer->whole, WHOLE, buffer->model, buffer->last};
    return (View){buffer->parts[part], PART, buffer->model + part * PART, buffer->last + part};
}

/* One command, with the host memory that it may use until the end. */
typedef struct {
    cl_command_queue queue;
    Buffer *buffer;
    View view, other;
    size_t offset, size;
    cl_uint wait_count;
    cl_event waits[2 * PARTS], event;
    int is_read;
    unsigned char host[WHOLE], wanted[WHOLE];
} Step;

#define EVENTS(step) step->wait_count, step->waits, &step->event

static void write_range(Step *s) {
    scramble(s->host, s->size);
    memcpy(s->view.model + s->offset, s->host, s->size);
    OK(clEnqueueWriteBuffer(s->queue, s->view.memory, CL_FALSE, s->offset, s->size, s->host, EVENTS(s)));
}

static void read_range(Step *s) {
    s->is_read = 1;
    memcpy(s->wanted, s->view.model + s->offset, s->size);
    OK(clEnqueueReadBuffer(s->queue, s->view.memory, CL_FALSE, s->offset, s->size, s->host, EVENTS(s)));
}

static void copy_range(Step *s) {
    size_t from = below(s->other.size - s->size + 1);
    memcpy(s->view.model + s->offset, s->other.model + from, s->size);
    OK(clEnqueueCopyBuffer(s->queue, s->other.memory, s->view.memory, from, s->offset, s->size, EVENTS(s)));
}

static void fill_range(Step *s) {
    size_t length = 1 << below(8), offset = s->offset / length * length, size = s->size / length * length;
    if (size == 0) size = length;
    scramble(s->host, length);
    for (size_t i = 0; i < size; i++) s->view.model[offset + i] = s->host[i % length];
    OK(clEnqueueFillBuffer(s->queue, s->view.memory, s->host, length, offset, size, EVENTS(s)));
}

static void write_rectangle(Step *s) {
    size_t x = below(ROW), y = below(s->view.size / ROW);
    size_t width = 1 + below(ROW - x), height = 1 + below(s->view.size / ROW - y);
    scramble(s->host, width * height);
    for (size_t row = 0; row < height; row++) memcpy(s->view.model + (y + row) * ROW + x, s->host + row * width, width);
    OK(clEnqueueWriteBufferRect(s->queue, s->view.memory, CL_FALSE, SIZES(x, y, 0), SIZES(0, 0, 0),
                                SIZES(width, height, 1), ROW, 0, 0, 0, s->host, EVENTS(s)));
}

static void launch(Step *s) {
    cl_uint every = 1 + below(3);
    for (size_t i = 0; i < s->view.size; i += every) s->view.model[i] = s->view.model[i] * 3 + s->other.model[i];
    set_object(mix, 0, s->view.memory);
    set_object(mix, 1, s->other.memory);
    OK(clSetKernelArg(mix, 2, sizeof every, &every));
    OK(clEnqueueNDRangeKernel(s->queue, mix, 1, NULL, &s->view.size, NULL, EVENTS(s)));
}

static void launch_on_image(Step *s) {
    if (s->view.size < WHOLE) return launch(s);
    for (size_t i = 0; i < WHOLE; i++) s->view.model[i] += i / ROW + 1;
    set_object(bump, 0, s->buffer->image);
    OK(clEnqueueNDRangeKernel(s->queue, bump, 2, NULL, SIZES(ROW, WHOLE / ROW), NULL, EVENTS(s)));
}

static void map_range(Step *s) {
    cl_map_flags flags = (cl_map_flags[]){CL_MAP_READ, CL_MAP_WRITE, CL_MAP_WRITE_INVALIDATE_REGION}[below(3)];
    unsigned char *model = s->view.model + s->offset;
    unsigned char *mapped = MADE(clEnqueueMapBuffer(s->queue, s->view.memory, CL_TRUE, flags, s->offset, s->size,
                                                    s->wait_count, s->waits, NULL, &status));
    if (FLAGS[s->buffer - buffers] & CL_MEM_USE_HOST_PTR) EQUAL(mapped - s->buffer->lent, model - s->buffer->model);
    if (flags != CL_MAP_WRITE_INVALIDATE_REGION) EQUAL(memcmp(mapped, model, s->size), 0);
    size_t changed = flags == CL_MAP_READ ? 0 : flags == CL_MAP_WRITE ? s->size / 2 : s->size;
    scramble(mapped, changed);
    memcpy(model, mapped, changed);
    OK(clEnqueueUnmapMemObject(queues[below(queue_count)], s->view.memory, mapped, 0, NULL, &s->event));
}

typedef struct {
    unsigned char *bytes;
    size_t size;
} Span;

static void CL_CALLBACK invert(void *span) {
    for (size_t i = 0; i < ((Span *)span)->size; i++) ((Span *)span)->bytes[i] ^= 255;
}

static void run_on_host(Step *s) {
    Span span = {s->view.model, s->size};
    invert(&span);
    OK(clEnqueueNativeKernel(s->queue, invert, &span, sizeof span, 1, &s->view.memory, (const void *[]){&span.bytes},
                             EVENTS(s)));
}

static void migrate(Step *s) {
    OK(clEnqueueMigrateMemObjects(s->queue, 1, &s->view.memory, below(2) * CL_MIGRATE_MEM_OBJECT_HOST, EVENTS(s)));
}

static void make_buffer(Buffer *buffer, cl_mem_flags flags) {
    scramble(buffer->model, WHOLE);
    memcpy(buffer->lent, buffer->model, WHOLE);
    buffer->whole = MADE(clCreateBuffer(context, flags, WHOLE, flags ? buffer->lent : NULL, &status));
    if (!flags) OK(clEnqueueWriteBuffer(queue, buffer->whole, CL_TRUE, 0, WHOLE, buffer->model, NO_EVENTS));
    cl_image_desc rows = {CL_MEM_OBJECT_IMAGE2D, ROW, WHOLE / ROW, .buffer = buffer->whole};
    buffer->image = MADE(clCreateImage(context, 0, &(cl_image_format){CL_R, CL_UNSIGNED_INT8}, &rows, NULL, &status));
    for (size_t part = 0; part < PARTS; part++) {
        cl_buffer_region region = {part * PART, PART};
        buffer->parts[part] = MADE(clCreateSubBuffer(buffer->whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status));
        OK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &buffer->last[part]));
    }
}

static void take(Step *s) {
    static void (*const commands[])(Step *) = {write_range,     read_range,  read_range, copy_range,
                                               write_rectangle, fill_range,  map_range,  launch,
                                               launch_on_image, run_on_host, migrate};
    size_t first = below(BUFFERS), second = (first + 1 + below(BUFFERS - 1)) % BUFFERS;
    int is_whole = below(3) == 0;
    s->queue = queues[below(queue_count)];
    s->buffer = &buffers[first];
    s->view = view_of(s->buffer, is_whole);
    s->other = view_of(&buffers[second], is_whole);
    s->offset = below(s->view.size);
    s->size = 1 + below(s->view.size - s->offset);
    for (size_t part = 0; part < s->view.size / PART; part++) {
        s->waits[s->wait_count++] = s->view.last[part];
        s->waits[s->wait_count++] = s->other.last[part];
    }
    commands[below(sizeof commands / sizeof *commands)](s);
    for (size_t part = 0; part < s->view.size / PART; part++) s->view.last[part] = s->other.last[part] = s->event;
}

static void random_commands_agree_with_a_model(void) {
    static Step steps[STEPS];
    for (size_t i = 0; i < BUFFERS; i++) make_buffer(&buffers[i], FLAGS[i]);
    for (size_t i = 0; i < STEPS; i++) take(&steps[i]);
    for (cl_uint i = 0; i < queue_count; i++) OK(clFinish(queues[i]));
    for (size_t i = 0; i < STEPS; i++)
        if (steps[i].is_read && memcmp(steps[i].host, steps[i].wanted, steps[i].size)) EQUAL(i, -1);
}

static void put(cl_command_queue on, cl_mem buffer, cl_int value) {
    OK(clEnqueueWriteBuffer(on, buffer, CL_TRUE, 0, sizeof value, &value, NO_EVENTS));
}

static void a_later_command_overtakes_one_that_waits_for_the_program(cl_command_queue held, cl_command_queue free) {
    cl_mem buffer = zeroed_buffer(4);
    cl_event gate = MADE(clCreateUserEvent(context, &status));
    cl_int seen = 0;
    put(held, buffer, 1);
    OK(clEnqueueBarrierWithWaitList(held, 1, &gate, NULL));
    OK(clEnqueueReadBuffer(held, buffer, CL_FALSE, 0, sizeof seen, &seen, NO_EVENTS));
    put(free, buffer, 2);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(held));
    EQUAL(seen, 2);
}

static void a_skipped_write_leaves_the_contents(cl_command_queue on) {
    cl_mem buffer = zeroed_buffer(4);
    cl_event gate = MADE(clCreateUserEvent(context, &status)), write;
    put(queue, buffer, 5);
    OK(clEnqueueWriteBuffer(on, buffer, CL_FALSE, 0, 4, "oops", 1, &gate, &write));
    OK(clSetUserEventStatus(gate, -1));
    EQUAL(clWaitForEvents(1, &write), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    EQUAL(int_at(buffer, 0), 5);
}

static void each_device_has_its_own_variables(void) {
    cl_kernel count = kernel_of(program, "count");
    cl_mem out = zeroed_buffer(4);
    set_object(count, 0, out);
    for (cl_uint i = 0; i < queue_count; i++) {
        OK(clEnqueueTask(queues[i], count, NO_EVENTS));
        OK(clFinish(queues[i]));
        EQUAL(int_at(out, 0), 11 + i / device_count);
    }
}

static void pointers_in_shared_memory_hold_on_every_device(void) {
    cl_kernel follow = kernel_of(program, "follow");
    cl_int **table = clSVMAlloc(context, 0, 2 * sizeof *table, 0), *numbers = clSVMAlloc(context, 0, 8, 0);
    OK(clEnqueueSVMMemcpy(queue, CL_TRUE, table, ((cl_int *[]){numbers, numbers + 1}), 2 * sizeof *table, NO_EVENTS));
    OK(clEnqueueSVMMemcpy(queue, CL_TRUE, numbers, ((cl_int[]){0, 7}), 8, NO_EVENTS));
    OK(clSetKernelArgSVMPointer(follow, 0, table));
    OK(clSetKernelExecInfo(follow, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof numbers, &numbers));
    for (cl_uint i = 0; i < device_count; i++) {
        OK(clEnqueueTask(queues[i], follow, NO_EVENTS));
        OK(clFinish(queues[i]));
    }
    OK(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, numbers, 8, NO_EVENTS));
    EQUAL(numbers[0], 7 * device_count);
}

static void test(void) {
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MOST_DEVICES, devices, &device_count));
    if (device_count > MOST_DEVICES) device_count = MOST_DEVICES;
    printf("devices: %u\n", device_count);
    context = MADE(clCreateContext(NULL, device_count, devices, NULL, NULL, &status));
    for (; queue_count < 2 * device_count; queue_count++) {
        device = devices[queue_count % device_count];
        queues[queue_count] = new_queue(queue_count < device_count ? 0 : CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    }
    queue = queues[0];
    program = built(SOURCE, "-cl-std=CL3.0");
    mix = kernel_of(program, "mix");
    bump = kernel_of(program, "bump");

    random_commands_agree_with_a_model();
    for (cl_uint i = 0; i < queue_count; i++) {
        a_later_command_overtakes_one_that_waits_for_the_program(queues[i], queues[(i + 1) % queue_count]);
        a_skipped_write_leaves_the_contents(queues[i]);
    }
    each_device_has_its_own_variables();
    pointers_in_shared_memory_hold_on_every_device();
}
