/* The CUDA runtime API, with the overloads that C++ adds for typed pointers, variables and kernels. */
#ifndef __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_H__

#include "cuda_runtime_api.h"
#include "driver_functions.h"
#include "library_types.h"
#include "vector_functions.h"

#if defined(__CUDA__) && !defined(__CUDA_ARCH__)
/* clang registers a file's kernels after its static constructors, which may launch them. So the registration is
   also called early, by its name in the assembly; a file without kernels or variables has none. */
__asm__(".weakref .L__wl_module_ctor, __cuda_module_ctor\n"
        ".pushsection .data.rel.ro, \"aw\"\n"
        ".balign 8\n"
        "__wl_registration: .quad .L__wl_module_ctor\n"
        ".popsection");

extern "C" {
extern void (*const __wl_registration)() __attribute__((visibility("hidden")));
/* clang registers a `__managed__` variable like any other; only its section tells it apart. */
extern char __start_wl_managed[] __attribute__((weak, visibility("hidden")));
extern char __stop_wl_managed[] __attribute__((weak, visibility("hidden")));
void __warploomRegisterManagedSection(const void *start, const void *end);
}

__attribute__((constructor(101))) static void __wl_register_early() {
  __warploomRegisterManagedSection(__start_wl_managed, __stop_wl_managed);
  if (__wl_registration) __wl_registration();
}
#endif

#ifdef __cplusplus
/* Some programs include this header inside `extern "C"`. */
extern "C++" {

#include "graph_overloads.h"
#include "textures/host.h"

/* Allocation */

template <class T> static inline cudaError_t cudaMalloc(T **pointer, size_t size) {
  return ::cudaMalloc((void **)pointer, size);
}

template <class T> static inline cudaError_t cudaMallocPitch(T **pointer, size_t *pitch, size_t width, size_t height) {
  return ::cudaMallocPitch((void **)pointer, pitch, width, height);
}

template <class T>
static inline cudaError_t cudaMallocManaged(T **pointer, size_t size, unsigned flags = cudaMemAttachGlobal) {
  return ::cudaMallocManaged((void **)pointer, size, flags);
}

template <class T> static inline cudaError_t cudaHostAlloc(T **pointer, size_t size, unsigned flags) {
  return ::cudaHostAlloc((void **)pointer, size, flags);
}

template <class T> static inline cudaError_t cudaMallocHost(T **pointer, size_t size, unsigned flags = 0) {
  return ::cudaHostAlloc((void **)pointer, size, flags);
}

template <class T>
static inline cudaError_t cudaHostGetDevicePointer(T **devicePointer, void *hostPointer, unsigned flags) {
  return ::cudaHostGetDevicePointer((void **)devicePointer, hostPointer, flags);
}

template <class T> static inline cudaError_t cudaMallocAsync(T **pointer, size_t size, cudaStream_t stream) {
  return ::cudaMallocAsync((void **)pointer, size, stream);
}

template <class T>
static inline cudaError_t cudaMallocFromPoolAsync(T **pointer, size_t size, cudaMemPool_t pool, cudaStream_t stream) {
  return ::cudaMallocFromPoolAsync((void **)pointer, size, pool, stream);
}

template <class T>
static inline cudaError_t cudaMallocAsync(T **pointer, size_t size, cudaMemPool_t pool, cudaStream_t stream) {
  return ::cudaMallocFromPoolAsync((void **)pointer, size, pool, stream);
}

/* CUDA 13 names the place of managed memory with a structure, where earlier versions take a device number. */

static inline int __wl_device_of(cudaMemLocation location) {
  if (location.type == cudaMemLocationTypeInvalid) return cudaInvalidDeviceId;
  return location.type == cudaMemLocationTypeDevice ? location.id : cudaCpuDeviceId;
}

static inline cudaError_t cudaMemAdvise(const void *pointer, size_t count, cudaMemoryAdvise advice,
                                        cudaMemLocation location) {
  return ::cudaMemAdvise(pointer, count, advice, __wl_device_of(location));
}

static inline cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t count, cudaMemLocation location,
                                               unsigned /* flags */, cudaStream_t stream = 0) {
  return ::cudaMemPrefetchAsync(pointer, count, __wl_device_of(location), stream);
}

/* Device variables */

#define __WL_ADDRESS(symbol) ((const void *)__builtin_addressof(symbol))

template <class T> static inline cudaError_t cudaGetSymbolAddress(void **pointer, const T &symbol) {
  return ::cudaGetSymbolAddress(pointer, __WL_ADDRESS(symbol));
}

template <class T> static inline cudaError_t cudaGetSymbolSize(size_t *size, const T &symbol) {
  return ::cudaGetSymbolSize(size, __WL_ADDRESS(symbol));
}

template <class T>
static inline cudaError_t cudaMemcpyToSymbol(const T &symbol, const void *src, size_t count, size_t offset = 0,
                                             cudaMemcpyKind kind = cudaMemcpyHostToDevice) {
  return ::cudaMemcpyToSymbol(__WL_ADDRESS(symbol), src, count, offset, kind);
}

template <class T>
static inline cudaError_t cudaMemcpyToSymbolAsync(const T &symbol, const void *src, size_t count, size_t offset = 0,
                                                  cudaMemcpyKind kind = cudaMemcpyHostToDevice,
                                                  cudaStream_t stream = 0) {
  return ::cudaMemcpyToSymbolAsync(__WL_ADDRESS(symbol), src, count, offset, kind, stream);
}

template <class T>
static inline cudaError_t cudaMemcpyFromSymbol(void *dst, const T &symbol, size_t count, size_t offset = 0,
                                               cudaMemcpyKind kind = cudaMemcpyDeviceToHost) {
  return ::cudaMemcpyFromSymbol(dst, __WL_ADDRESS(symbol), count, offset, kind);
}

template <class T>
static inline cudaError_t cudaMemcpyFromSymbolAsync(void *dst, const T &symbol, size_t count, size_t offset = 0,
                                                    cudaMemcpyKind kind = cudaMemcpyDeviceToHost,
                                                    cudaStream_t stream = 0) {
  return ::cudaMemcpyFromSymbolAsync(dst, __WL_ADDRESS(symbol), count, offset, kind, stream);
}

template <class T>
static inline cudaError_t cudaGraphAddMemcpyNodeToSymbol(cudaGraphNode_t *node, cudaGraph_t graph,
                                                         const cudaGraphNode_t *after, size_t count, const T &symbol,
                                                         const void *src, size_t size, size_t offset,
                                                         cudaMemcpyKind kind) {
  return ::cudaGraphAddMemcpyNodeToSymbol(node, graph, after, count, __WL_ADDRESS(symbol), src, size, offset, kind);
}

template <class T>
static inline cudaError_t cudaGraphAddMemcpyNodeFromSymbol(cudaGraphNode_t *node, cudaGraph_t graph,
                                                           const cudaGraphNode_t *after, size_t count, void *dst,
                                                           const T &symbol, size_t size, size_t offset,
                                                           cudaMemcpyKind kind) {
  return ::cudaGraphAddMemcpyNodeFromSymbol(node, graph, after, count, dst, __WL_ADDRESS(symbol), size, offset, kind);
}

#undef __WL_ADDRESS

/* Events */

static inline cudaError_t cudaEventCreate(cudaEvent_t *event, unsigned flags) {
  return ::cudaEventCreateWithFlags(event, flags);
}

/* Kernels */

template <class T>
static inline cudaError_t cudaLaunchKernel(T *kernel, dim3 grid, dim3 block, void **arguments, size_t sharedBytes = 0,
                                           cudaStream_t stream = 0) {
  return ::cudaLaunchKernel((const void *)kernel, grid, block, arguments, sharedBytes, stream);
}

template <class T>
static inline cudaError_t cudaLaunchCooperativeKernel(T *kernel, dim3 grid, dim3 block, void **arguments,
                                                      size_t sharedBytes = 0, cudaStream_t stream = 0) {
  return ::cudaLaunchCooperativeKernel((const void *)kernel, grid, block, arguments, sharedBytes, stream);
}

template <class T> static inline cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, T *kernel) {
  return ::cudaFuncGetAttributes(attributes, (const void *)kernel);
}

template <class T> static inline cudaError_t cudaFuncSetAttribute(T *kernel, cudaFuncAttribute attribute, int value) {
  return ::cudaFuncSetAttribute((const void *)kernel, attribute, value);
}

template <class T> static inline cudaError_t cudaFuncSetCacheConfig(T *kernel, cudaFuncCache config) {
  return ::cudaFuncSetCacheConfig((const void *)kernel, config);
}

template <class T> static inline cudaError_t cudaFuncSetSharedMemConfig(T *kernel, cudaSharedMemConfig config) {
  return ::cudaFuncSetSharedMemConfig((const void *)kernel, config);
}

#if __cplusplus >= 201103L
template <class... Parameters>
static inline cudaError_t __wl_launch_with(const cudaLaunchConfig_t *configuration, const void *kernel,
                                           Parameters... values) {
  void *arguments[] = {(void *)__builtin_addressof(values)..., nullptr};
  return ::cudaLaunchKernelExC(configuration, kernel, arguments);
}

template <class... Parameters, class... Arguments>
static inline cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *configuration, void (*kernel)(Parameters...),
                                             Arguments &&...arguments) {
  return __wl_launch_with<Parameters...>(configuration, (const void *)kernel, static_cast<Arguments &&>(arguments)...);
}
#endif

/* Occupancy */

template <class T>
static inline cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, T kernel, int blockSize,
                                                                        size_t sharedBytes) {
  return ::cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void *)kernel, blockSize, sharedBytes);
}

template <class T>
static inline cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, T kernel, int blockSize,
                                                                                 size_t sharedBytes, unsigned flags) {
  return ::cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, (const void *)kernel, blockSize, sharedBytes,
                                                                  flags);
}

template <class T>
static inline cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *sharedBytes, T *kernel, int blocks,
                                                                    int blockSize) {
  return ::cudaOccupancyAvailableDynamicSMemPerBlock(sharedBytes, (const void *)kernel, blocks, blockSize);
}

/* Finds the largest block size among those that keep the most threads resident. */
template <class SharedBytesOf, class T>
static inline cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(int *minGridSize, int *blockSize,
                                                                                  T kernel, SharedBytesOf sharedBytesOf,
                                                                                  int blockSizeLimit = 0,
                                                                                  unsigned flags = 0) {
  if (!minGridSize || !blockSize || blockSizeLimit < 0) return cudaErrorInvalidValue;
  int device, processors;
  cudaFuncAttributes attributes;
  cudaError_t error = ::cudaGetDevice(&device);
  if (!error) error = ::cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, device);
  if (!error) error = ::cudaFuncGetAttributes(&attributes, (const void *)kernel);
  if (error) return error;

  int largest = attributes.maxThreadsPerBlock, bestSize = 0, bestBlocks = 0;
  if (blockSizeLimit && blockSizeLimit < largest) largest = blockSizeLimit;
  for (int size = largest; size > 0; size = (size - 1) / 32 * 32) {
    int blocks;
    error = ::cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&blocks, (const void *)kernel, size,
                                                                     sharedBytesOf(size), flags);
    if (error) return error;
    if (size * blocks > bestSize * bestBlocks) bestSize = size, bestBlocks = blocks;
  }
  *minGridSize = bestBlocks * processors;
  *blockSize = bestSize;
  return cudaSuccess;
}

template <class SharedBytesOf, class T>
static inline cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMem(int *minGridSize, int *blockSize, T kernel,
                                                                         SharedBytesOf sharedBytesOf,
                                                                         int blockSizeLimit = 0) {
  return cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(minGridSize, blockSize, kernel, sharedBytesOf,
                                                                 blockSizeLimit);
}

struct __wl_fixed_shared_bytes {
  size_t bytes;
  size_t operator()(int) const { return bytes; }
};

template <class T>
static inline cudaError_t cudaOccupancyMaxPotentialBlockSizeWithFlags(int *minGridSize, int *blockSize, T kernel,
                                                                      size_t sharedBytes = 0, int blockSizeLimit = 0,
                                                                      unsigned flags = 0) {
  __wl_fixed_shared_bytes fixed = {sharedBytes};
  return cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(minGridSize, blockSize, kernel, fixed, blockSizeLimit,
                                                                 flags);
}

template <class T>
static inline cudaError_t cudaOccupancyMaxPotentialBlockSize(int *minGridSize, int *blockSize, T kernel,
                                                             size_t sharedBytes = 0, int blockSizeLimit = 0) {
  return cudaOccupancyMaxPotentialBlockSizeWithFlags(minGridSize, blockSize, kernel, sharedBytes, blockSizeLimit);
}

} /* extern "C++" */
#endif

#endif
