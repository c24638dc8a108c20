/* Stands in for NVIDIA's driver. Its GPUs have 64 MiB of the host's memory, carry out each command at once, and run
 * no kernel. What would reach a kernel is printed, and the PTX is appended to `loaded.ptx`.
 *
 * The macros VERSION, GPUS and CONTEXT_STATUS make it another driver. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifndef VERSION
#define VERSION 13000
#endif
#ifndef GPUS
#define GPUS 1
#endif
#ifndef CONTEXT_STATUS
#define CONTEXT_STATUS 0
#endif
#define MEMORY_BYTES (64 << 20)
enum { OUT_OF_MEMORY = 2, NO_DEVICE = 100, NOT_FOUND = 500 };

#define DOES(name, parameters, ...) \
    int name parameters { \
        __VA_ARGS__; \
        return 0; \
    }
#define SUCCEEDS(name) DOES(name, (void), )

int cuInit(void) { return GPUS ? 0 : NO_DEVICE; }
DOES(cuDriverGetVersion, (int *version), *version = VERSION)
DOES(cuGetErrorName, (int code, const char **name), *name = "CUDA_ERROR_MOCK")
DOES(cuDeviceGetCount, (int *count), *count = GPUS)
DOES(cuDeviceGet, (int *device, int ordinal), *device = ordinal)
DOES(cuDeviceGetName, (char *name), strcpy(name, "Mock GPU"))
DOES(cuDeviceGetUuid, (char *uuid, int device), memset(uuid, device + 1, 16))
DOES(cuDeviceTotalMem_v2, (size_t *bytes), *bytes = MEMORY_BYTES)
DOES(cuDeviceCanAccessPeer, (int *can), *can = 1)

static const int ATTRIBUTES[128] = {
    [1] = 1024,   [2] = 1024,   [3] = 1024, [4] = 64,    [5] = INT32_MAX, [6] = 65535,  [7] = 65535,  [8] = 49152, [9] = 65536,
    [12] = 65536, [13] = 10000, [16] = 4,   [39] = 2048, [75] = 9,        [81] = 65536, [82] = 65536, [97] = 64512, [106] = 32,
};
DOES(cuDeviceGetAttribute, (int *value, int attribute), *value = ATTRIBUTES[attribute])

int cuDevicePrimaryCtxRetain(intptr_t *context, int device) { return *context = 100 + device, CONTEXT_STATUS; }
static _Thread_local intptr_t current;
DOES(cuCtxSetCurrent, (intptr_t context), current = context)
DOES(cuCtxEnablePeerAccess, (intptr_t peer), printf("context %td reaches %td\n", current, peer))
DOES(cuCtxDisablePeerAccess, (intptr_t peer), printf("context %td leaves %td\n", current, peer))
DOES(cuCtxGetLimit, (size_t *value), *value = 1 << 20)
SUCCEEDS(cuCtxSetLimit) SUCCEEDS(cuCtxSynchronize) SUCCEEDS(cuDevicePrimaryCtxReset_v2)

static int allocate(void **address, size_t size) {
    return size > MEMORY_BYTES / 4 || posix_memalign(address, 256, size) ? OUT_OF_MEMORY : 0;
}
int cuMemAlloc_v2(void **address, size_t size) { return allocate(address, size); }
int cuMemAllocManaged(void **address, size_t size) { return allocate(address, size); }
int cuMemHostAlloc(void **address, size_t size) { return allocate(address, size); }
DOES(cuMemFree_v2, (void *address), free(address))
DOES(cuMemFreeHost, (void *address), free(address))
DOES(cuMemGetInfo_v2, (size_t *free, size_t *total), *free = MEMORY_BYTES / 4, *total = MEMORY_BYTES)
DOES(cuMemAdvise, (void *at, size_t size, int advice, int device), printf("advice %d for %d\n", advice, device))
DOES(cuMemPrefetchAsync, (void *at, size_t size, int device), printf("%zu bytes go to %d\n", size, device))
SUCCEEDS(cuMemHostRegister_v2) SUCCEEDS(cuMemHostUnregister)

typedef struct {
    size_t origin[2], type, host;
    char *address;
    size_t array, pitch;
} Rows;
typedef struct {
    Rows from, to;
    size_t width, height;
} Copy2d;
DOES(cuMemcpyAsync, (void *to, void *from, size_t size), memcpy(to, from, size))
DOES(cuMemcpy2DAsync_v2, (Copy2d *copy), for (size_t y = 0; y < copy->height; y++)
     memcpy(copy->to.address + y * copy->to.pitch, copy->from.address + y * copy->from.pitch, copy->width))

#define FILLS(bits) \
    DOES(cuMemsetD##bits##Async, (uint##bits##_t *to, uint##bits##_t value, size_t count), while (count--) *to++ = value) \
    DOES(cuMemsetD2D##bits##Async, (char *to, size_t pitch, uint##bits##_t value, size_t width, size_t height), \
         while (height--) cuMemsetD##bits##Async((void *)(to + height * pitch), value, width))
FILLS(8)
FILLS(32)

int cuModuleLoadDataEx(void **module, const char *ptx) {
    FILE *file = fopen("loaded.ptx", "a");
    return fputs(ptx, file) < 0 || fclose(file);
}
int cuModuleGetGlobal_v2(void) { return NOT_FOUND; }
DOES(cuFuncGetAttribute, (int *value, int attribute), *value = attribute == 0 ? 1024 : attribute == 8 ? 49152 : 0)
SUCCEEDS(cuModuleUnload) SUCCEEDS(cuModuleGetFunction) SUCCEEDS(cuFuncSetAttribute)
DOES(cuLaunchKernel, (void *function, int x, int y, int z), printf("launch of %d %d %d\n", x, y, z))

DOES(cuStreamCreate, (void **stream), *stream = malloc(1))
DOES(cuStreamDestroy_v2, (void *stream), free(stream))
DOES(cuStreamAddCallback, (void *stream, void call(void *, int, void *), void *data), call(stream, 0, data))
SUCCEEDS(cuStreamQuery) SUCCEEDS(cuStreamSynchronize) SUCCEEDS(cuStreamWaitEvent)

typedef struct timespec Event;
DOES(cuEventCreate, (Event **event), *event = malloc(sizeof **event))
DOES(cuEventDestroy_v2, (Event *event), free(event))
DOES(cuEventRecord, (Event *event), clock_gettime(CLOCK_MONOTONIC, event))
DOES(cuEventElapsedTime, (float *milliseconds, Event *start, Event *end),
     *milliseconds = (end->tv_sec - start->tv_sec) * 1e3 + (end->tv_nsec - start->tv_nsec) * 1e-6)
SUCCEEDS(cuEventQuery) SUCCEEDS(cuEventSynchronize)
