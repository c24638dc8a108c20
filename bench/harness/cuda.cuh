/* The CUDA side of the harness. A Buffer is a device pointer.
 * A case's .cu file includes this, and ends with the kernels and __constant__ variables that its host code names:
 *     EXPORTS(EXPORT(convolve), EXPORT(weights))                                                                 */
#include "device.h"

#include <cuda_runtime.h>
#include <stdio.h>

struct Export {
    const char *name;
    const void *address;
    const void *contents; /* What device_build copies into a __constant__ variable. */
    size_t bytes;
};
#define EXPORT(name) {#name, (const void *)&name, NULL, 0}
#define EXPORTS(...) \
    static Export *exports() { \
        static Export export_table[] = {__VA_ARGS__, {NULL, NULL, NULL, 0}}; \
        return export_table; \
    }
static Export *exports();

static Export *find_export(const char *name) {
    for (Export *e = exports(); e->name; e++)
        if (strcmp(e->name, name) == 0) return e;
    fail("%s is not in EXPORTS", name);
}

static void require(cudaError_t status, const char *call) {
    if (status != cudaSuccess) fail("%s returned %d (%s)", call, (int)status, cudaGetErrorString(status));
}
#define CUDA(function, ...) require(function(__VA_ARGS__), #function)

void finish(void) { require(cudaDeviceSynchronize(), "cudaDeviceSynchronize"); }

void device_open(int) {
    CUDA(cudaSetDevice, 0);
    finish(); /* Makes a runtime that starts lazily start now. */
}

/* Constants are copied only now, because the copy may load and compile the kernels. */
void device_build(const char *, size_t) {
    for (Export *e = exports(); e->name; e++)
        if (e->contents) CUDA(cudaMemcpyToSymbol, e->address, e->contents, e->bytes);
}

void device_describe(char *text, size_t capacity) {
    cudaDeviceProp properties;
    CUDA(cudaGetDeviceProperties, &properties, 0);
    snprintf(text, capacity, "%s, CUDA", properties.name);
}

Buffer device_writable(size_t bytes) {
    void *pointer;
    CUDA(cudaMalloc, &pointer, bytes);
    return (Buffer)pointer;
}

Buffer device_read_only(const void *host, size_t bytes) {
    Buffer buffer = device_writable(bytes);
    device_upload(buffer, host, bytes);
    return buffer;
}

Buffer device_constant(const char *name, const void *host, size_t bytes) {
    Export *variable = find_export(name);
    variable->contents = host;
    variable->bytes = bytes;
    return NULL;
}

void device_upload(Buffer buffer, const void *host, size_t bytes) {
    CUDA(cudaMemcpy, buffer, host, bytes, cudaMemcpyHostToDevice);
}

void download(void *host, Buffer buffer, size_t bytes) {
    CUDA(cudaMemcpy, host, buffer, bytes, cudaMemcpyDeviceToHost);
}

void launch(const char *name, Range range, Range group, const Arg *args, size_t count) {
    enum { MAX_ARGS = 32 };
    if (count > MAX_ARGS) fail("too many arguments");
    void *values[MAX_ARGS];
    size_t value_count = 0, shared_bytes = 0;
    for (size_t i = 0; i < count; i++) {
        if (args[i].kind == ARG_VALUE) values[value_count++] = (void *)args[i].value;
        if (args[i].kind == ARG_LOCAL) shared_bytes += args[i].bytes;
    }
    const dim3 grid(groups(range.size[0], group.size[0]), groups(range.size[1], group.size[1]),
                    groups(range.size[2], group.size[2]));
    const dim3 block(group.size[0], group.size[1], group.size[2]);
    CUDA(cudaLaunchKernel, find_export(name)->address, grid, block, values, shared_bytes, 0);
}
