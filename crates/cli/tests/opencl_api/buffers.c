/* Buffers, sub-buffers, their transfers, and shared virtual memory. */
#include "check.h"

enum { SIZE = 2048 };

static cl_mem sub_buffer(cl_mem parent, cl_mem_flags flags, size_t origin, size_t size) {
    return clCreateSubBuffer(parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){origin, size}, &status);
}

static void flags_are_checked_and_inherited(void) {
    char host[512];
    REFUSED(clCreateBuffer(context, CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, 4, host, &status), CL_INVALID_VALUE);
    REFUSED(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 4, NULL, &status), CL_INVALID_HOST_PTR);
    REFUSED(clCreateBuffer(context, 0, 4, host, &status), CL_INVALID_HOST_PTR);
    REFUSED(clCreateBuffer(context, 0, SIZE_MAX, NULL, &status), CL_INVALID_BUFFER_SIZE);
    REFUSED(clCreateBufferWithProperties(context, (cl_mem_properties[]){1, 1, 0}, 0, 4, NULL, &status),
            CL_INVALID_PROPERTY);

    cl_mem_flags flags = CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_USE_HOST_PTR;
    cl_mem parent = MADE(clCreateBuffer(context, flags, sizeof host, host, &status));
    REFUSED(sub_buffer(parent, CL_MEM_READ_WRITE, 0, 4), CL_INVALID_VALUE);
    REFUSED(sub_buffer(parent, CL_MEM_HOST_WRITE_ONLY, 0, 4), CL_INVALID_VALUE);
    REFUSED(sub_buffer(parent, 0, 4, 4), CL_MISALIGNED_SUB_BUFFER_OFFSET);
    REFUSED(sub_buffer(parent, 0, 128, SIZE_MAX), CL_INVALID_VALUE);
    cl_mem child = MADE(sub_buffer(parent, 0, 128, 4));
    EQUAL(INFO(cl_mem_flags, clGetMemObjectInfo, child, CL_MEM_FLAGS), flags);
    EQUAL(INFO(void *, clGetMemObjectInfo, child, CL_MEM_HOST_PTR), host + 128);
    EQUAL(clEnqueueWriteBuffer(queue, child, CL_TRUE, 0, 4, host, NO_EVENTS), CL_INVALID_OPERATION);
    REFUSED(clEnqueueMapBuffer(queue, child, CL_TRUE, CL_MAP_WRITE, 0, 4, NO_EVENTS, &status), CL_INVALID_OPERATION);
    EQUAL(MADE(clEnqueueMapBuffer(queue, child, CL_TRUE, CL_MAP_READ, 1, 3, NO_EVENTS, &status)), host + 129);
    EQUAL(INFO(cl_uint, clGetMemObjectInfo, child, CL_MEM_MAP_COUNT), 1);
    OK(clEnqueueUnmapMemObject(queue, child, host + 129, NO_EVENTS));
    EQUAL(clEnqueueUnmapMemObject(queue, child, host + 129, NO_EVENTS), CL_INVALID_VALUE);
    OK(clFinish(queue));
}

static void ranges_are_checked(void) {
    char host[16];
    cl_mem buffer = zeroed_buffer(512), child = MADE(sub_buffer(buffer, 0, 128, 128));
    cl_mem foreign = MADE(clCreateBuffer(new_context(), 0, 4, NULL, &status));
    EQUAL(clEnqueueReadBuffer(queue, foreign, CL_TRUE, 0, 4, host, NO_EVENTS), CL_INVALID_CONTEXT);
    EQUAL(clEnqueueReadBuffer(queue, child, CL_TRUE, 125, 4, host, NO_EVENTS), CL_INVALID_VALUE);
    EQUAL(clEnqueueReadBuffer(queue, child, CL_TRUE, SIZE_MAX, 4, host, NO_EVENTS), CL_INVALID_VALUE);
    EQUAL(clEnqueueReadBuffer(queue, child, CL_TRUE, 0, 4, NULL, NO_EVENTS), CL_INVALID_VALUE);
    EQUAL(clEnqueueCopyBuffer(queue, buffer, child, 130, 0, 4, NO_EVENTS), CL_MEM_COPY_OVERLAP);
    EQUAL(clEnqueueFillBuffer(queue, buffer, host, 3, 0, 6, NO_EVENTS), CL_INVALID_VALUE);
    EQUAL(clEnqueueFillBuffer(queue, buffer, host, 4, 2, 8, NO_EVENTS), CL_INVALID_VALUE);
    size_t *zero = SIZES(0, 0, 0), *region = SIZES(4, 2, 1);
    EQUAL(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, zero, zero, region, 3, 0, 0, 0, host, NO_EVENTS),
          CL_INVALID_VALUE);
    EQUAL(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, zero, zero, region, 509, 0, 0, 0, host, NO_EVENTS),
          CL_INVALID_VALUE);
    EQUAL(clEnqueueCopyBufferRect(queue, buffer, buffer, zero, SIZES(3, 1, 0), region, 8, 0, 8, 0, NO_EVENTS),
          CL_MEM_COPY_OVERLAP);
    OK(clEnqueueCopyBufferRect(queue, buffer, buffer, zero, SIZES(4, 0, 0), region, 8, 0, 8, 0, NO_EVENTS));
}

typedef struct {
    size_t origin[3], row, slice;
} Place;

static Place random_place(const size_t *region) {
    Place place = {{below(4), below(3), below(3)}, region[0] + below(5)};
    place.slice = place.row * (region[1] + below(3));
    return place;
}

static char *byte_at(char *base, Place place, size_t x, size_t y, size_t z) {
    return base + place.origin[0] + x + (place.origin[1] + y) * place.row + (place.origin[2] + z) * place.slice;
}

static void copy_box(char *target, Place to, char *source, Place from, const size_t *region) {
    for (size_t z = 0; z < region[2]; z++)
        for (size_t y = 0; y < region[1]; y++)
            memcpy(byte_at(target, to, 0, y, z), byte_at(source, from, 0, y, z), region[0]);
}

/* Applies one random command to a buffer, and the same change to its model in host memory. */
static void random_command(cl_mem buffer, char *model, cl_mem other, char *other_model) {
    size_t region[3] = {1 + below(12), 1 + below(5), 1 + below(4)}, length = 1 << below(8);
    size_t offset = length * below(8), size = length * (1 + below(8));
    Place to = random_place(region), from = random_place(region);
    char host[SIZE], wanted[SIZE];
    scramble(host, SIZE);
    switch (below(6)) {
    case 0:
        OK(clEnqueueWriteBufferRect(queue, buffer, CL_TRUE, to.origin, from.origin, region, to.row, to.slice, from.row,
                                    from.slice, host, NO_EVENTS));
        return copy_box(model, to, host, from, region);
    case 1:
        memcpy(wanted, host, SIZE);
        copy_box(wanted, to, model, from, region);
        OK(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, from.origin, to.origin, region, from.row, from.slice, to.row,
                                   to.slice, host, NO_EVENTS));
        return EQUAL(memcmp(host, wanted, SIZE), 0);
    case 2:
        OK(clEnqueueCopyBufferRect(queue, other, buffer, from.origin, to.origin, region, from.row, from.slice, to.row,
                                   to.slice, NO_EVENTS));
        return copy_box(model, to, other_model, from, region);
    case 3:
        OK(clEnqueueFillBuffer(queue, buffer, host, length, offset, size, NO_EVENTS));
        for (size_t i = 0; i < size; i++) model[offset + i] = host[i % length];
        return;
    case 4:
        OK(clEnqueueCopyBuffer(queue, other, buffer, from.slice, offset, size, NO_EVENTS));
        memcpy(model + offset, other_model + from.slice, size);
        return;
    default:;
        char *mapped = MADE(clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, offset, size, NO_EVENTS, &status));
        EQUAL(memcmp(mapped, model + offset, size), 0);
        memcpy(mapped, memcpy(model + offset, host, size), size);
        OK(clEnqueueUnmapMemObject(queue, buffer, mapped, NO_EVENTS));
    }
}

static void random_commands_agree_with_a_model(void) {
    static char model[2 * SIZE], got[2 * SIZE];
    cl_mem whole = zeroed_buffer(sizeof model);
    cl_mem halves[] = {MADE(sub_buffer(whole, 0, 0, SIZE)), MADE(sub_buffer(whole, 0, SIZE, SIZE))};
    for (int round = 0; round < 600; round++) {
        size_t half = below(2);
        random_command(halves[half], model + half * SIZE, halves[!half], model + !half * SIZE);
        OK(clEnqueueReadBuffer(queue, whole, CL_TRUE, 0, sizeof got, got, NO_EVENTS));
        EQUAL(memcmp(got, model, sizeof got), 0);
    }
}

static void a_pending_command_keeps_its_buffer(void) {
    cl_int value = 5, got = 0;
    cl_mem buffer = MADE(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof value, &value, &status));
    cl_event gate = MADE(clCreateUserEvent(context, &status));
    OK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, sizeof got, &got, 1, &gate, NULL));
    OK(clReleaseMemObject(buffer));
    EQUAL(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, sizeof got, &got, NO_EVENTS), CL_INVALID_MEM_OBJECT);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(queue));
    EQUAL(got, 5);
}

typedef struct Node {
    struct Node *next;
    cl_long value;
} Node;

static void CL_CALLBACK free_first(cl_command_queue on, cl_uint count, void **pointers, void *freed) {
    clSVMFree(context, pointers[0]);
    *(cl_uint *)freed = count;
}

static void kernels_follow_pointers_in_shared_memory(void) {
    EQUAL(clSVMAlloc(context, 0, 0, 0), NULL);
    EQUAL(clSVMAlloc(context, 0, 8, 3), NULL);
    EQUAL(clSVMAlloc(context, CL_MEM_SVM_ATOMICS, 8, 0), NULL);
    Node *nodes = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 3 * sizeof *nodes, 4096), on_stack;
    cl_bool reaches_all = !!(INFO(cl_bitfield, clGetDeviceInfo, device, CL_DEVICE_SVM_CAPABILITIES) &
                             CL_DEVICE_SVM_FINE_GRAIN_SYSTEM);
    EQUAL((uintptr_t)nodes % 4096, 0);
    OK(clEnqueueSVMMemFill(queue, nodes, &(cl_long){6}, 8, 2 * sizeof *nodes, NO_EVENTS));
    OK(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, nodes, 2 * sizeof *nodes, NO_EVENTS));
    nodes[0].next = &nodes[1];
    nodes[1].next = reaches_all ? &on_stack : &nodes[2];
    *nodes[1].next = (Node){NULL, 30};
    OK(clEnqueueSVMUnmap(queue, nodes, NO_EVENTS));

    cl_kernel sum = kernel_of(built("typedef struct Node { global struct Node *next; long value; } Node;"
                                    "kernel void sum(global Node *head) {"
                                    "    for (global Node *n = head->next; n; n = n->next) head->value += n->value; }",
                                    "-cl-std=CL3.0"),
                              "sum");
    OK(clSetKernelArgSVMPointer(sum, 0, nodes));
    OK(clSetKernelExecInfo(sum, CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, sizeof reaches_all, &reaches_all));
    OK(clEnqueueTask(queue, sum, NO_EVENTS));
    cl_long total;
    OK(clEnqueueSVMMemcpy(queue, CL_TRUE, &total, &nodes->value, sizeof total, NO_EVENTS));
    EQUAL(total, 42);
    EQUAL(clEnqueueSVMMemcpy(queue, CL_TRUE, nodes, &nodes->value, sizeof *nodes, NO_EVENTS), CL_MEM_COPY_OVERLAP);

    cl_mem view = MADE(clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof *nodes, nodes, &status));
    EQUAL(INFO(cl_bool, clGetMemObjectInfo, view, CL_MEM_USES_SVM_POINTER), CL_TRUE);
    OK(clReleaseMemObject(view));
    cl_uint freed = 0;
    OK(clEnqueueSVMFree(queue, 1, (void *[]){nodes}, free_first, &freed, NO_EVENTS));
    OK(clFinish(queue));
    EQUAL(freed, 1);
}

/* The system's headers may be older than cl_ext_buffer_device_address. */
static void a_buffer_has_a_device_address(void) {
    enum { PRIVATE_ADDRESS = 0x5000, DEVICE_ADDRESS = 0x5001 };
    cl_int (*set_address)(cl_kernel, cl_uint, cl_ulong) =
        clGetExtensionFunctionAddressForPlatform(platform, "clSetKernelArgDevicePointerEXT");
    cl_mem_properties addressable[] = {PRIVATE_ADDRESS, CL_TRUE, 0};
    cl_mem buffer = MADE(clCreateBufferWithProperties(context, addressable, 0, 8, NULL, &status));
    cl_kernel put = kernel_of(built("kernel void put(global int *p) { *p = 8; }", ""), "put");
    OK(set_address(put, 0, INFO(cl_ulong, clGetMemObjectInfo, buffer, DEVICE_ADDRESS) + 4));
    OK(clEnqueueTask(queue, put, NO_EVENTS));
    EQUAL(int_at(buffer, 1), 8);
    EQUAL(clGetMemObjectInfo(zeroed_buffer(4), DEVICE_ADDRESS, 0, NULL, NULL), CL_INVALID_OPERATION);
}

static void an_immutable_buffer_is_only_read(void) {
    const cl_mem_flags IMMUTABLE = 1 << 6, GIVEN = IMMUTABLE | CL_MEM_COPY_HOST_PTR;
    cl_int value = 6;
    REFUSED(clCreateBuffer(context, IMMUTABLE, 4, NULL, &status), CL_INVALID_VALUE);
    REFUSED(clCreateBuffer(context, GIVEN | CL_MEM_READ_WRITE, 4, &value, &status), CL_INVALID_VALUE);
    cl_mem parent = MADE(clCreateBuffer(context, GIVEN, 4, &value, &status)), other = zeroed_buffer(4);
    REFUSED(sub_buffer(parent, CL_MEM_WRITE_ONLY, 0, 4), CL_INVALID_VALUE);
    REFUSED(sub_buffer(other, IMMUTABLE, 0, 4), CL_INVALID_VALUE);

    cl_mem child = MADE(sub_buffer(parent, 0, 0, 4));
    EQUAL(clEnqueueWriteBuffer(queue, child, CL_TRUE, 0, 4, &value, NO_EVENTS), CL_INVALID_OPERATION);
    EQUAL(clEnqueueFillBuffer(queue, child, &value, 4, 0, 4, NO_EVENTS), CL_INVALID_OPERATION);
    EQUAL(clEnqueueCopyBuffer(queue, other, child, 0, 0, 4, NO_EVENTS), CL_INVALID_OPERATION);
    REFUSED(clEnqueueMapBuffer(queue, child, CL_TRUE, CL_MAP_WRITE, 0, 4, NO_EVENTS, &status), CL_INVALID_OPERATION);
    cl_kernel copy = kernel_of(built("kernel void copy(global int *p, const global int *q) { *p = *q; }", ""), "copy");
    EQUAL(clSetKernelArg(copy, 0, sizeof child, &child), CL_INVALID_ARG_VALUE);
    set_object(copy, 0, other);
    set_object(copy, 1, child);
    OK(clEnqueueTask(queue, copy, NO_EVENTS));
    EQUAL(int_at(other, 0), 6);
}

static void test(void) {
    flags_are_checked_and_inherited();
    ranges_are_checked();
    random_commands_agree_with_a_model();
    a_pending_command_keeps_its_buffer();
    kernels_follow_pointers_in_shared_memory();
    a_buffer_has_a_device_address();
    an_immutable_buffer_is_only_read();
}
