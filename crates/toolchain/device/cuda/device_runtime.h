// The runtime API that kernels may call. The compiler adds this header to the files that turn out to need it.
//
// A kernel only writes its launches into a queue. The host reads that when the kernel has ended, and starts them one by
// one in the order of writing, which keeps every order that streams and events ask for.
#pragma once
#pragma clang system_header

// The host's side of these two layouts is in `device_launches/queue.rs`.
struct __wl_launch {
  const void *kernel, *parameters;
  cudaStream_t stream;
  dim3 grid, block;
  unsigned shared_bytes;
};

struct __wl_queue {
  __wl_queue *own_address;
  __wl_launch *launches;
  char *parameters;
  // Each thread's last error.
  volatile unsigned short *errors;
  unsigned long long most_launches, most_bytes, error_count;
  int device;
  // What the running kernel has done.
  unsigned long long launch_count, bytes;
  unsigned has_errors;
};

extern "C" {
__device__ __attribute__((weak)) __wl_queue *__wl_launch_queue_v1;
}

__WL_DEVICE volatile unsigned short &__wl_last_error() {
  const size_t block = ((size_t)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const size_t thread = ((block * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  return __wl_launch_queue_v1->errors[thread % __wl_launch_queue_v1->error_count];
}

__WL_DEVICE cudaError_t __wl_fail(cudaError_t error) {
  atomicOr(&__wl_launch_queue_v1->has_errors, 1u);
  __wl_last_error() = error;
  return error;
}

__WL_DEVICE cudaError_t __wl_require(bool rule) { return rule ? cudaSuccess : __wl_fail(cudaErrorInvalidValue); }

// Errors and devices

__WL_DEVICE cudaError_t cudaPeekAtLastError() { return (cudaError_t)__wl_last_error(); }

__WL_DEVICE cudaError_t cudaGetLastError() {
  const cudaError_t error = cudaPeekAtLastError();
  if (error) __wl_last_error() = cudaSuccess;
  return error;
}

static __device__ inline __attribute__((nodebug)) const char *__wl_error_text(cudaError_t error, bool is_name) {
  switch (error) {
#define WARPLOOM_ERROR(name, code, description)                                                                        \
  case name: return is_name ? #name : description;
#include "tables/errors.def"
#undef WARPLOOM_ERROR
  }
  return "unrecognized error code";
}
__WL_DEVICE const char *cudaGetErrorName(cudaError_t error) { return __wl_error_text(error, true); }
__WL_DEVICE const char *cudaGetErrorString(cudaError_t error) { return __wl_error_text(error, false); }

__WL_DEVICE cudaError_t cudaGetDevice(int *device) { return *device = __wl_launch_queue_v1->device, cudaSuccess; }
__WL_DEVICE cudaError_t cudaRuntimeGetVersion(int *version) { return *version = CUDART_VERSION, cudaSuccess; }

// What the compiler calls for `<<<...>>>`

#define __WL_LAUNCHER extern "C" __device__ inline __attribute__((always_inline, nodebug))

__WL_LAUNCHER void *cudaGetParameterBuffer(size_t, size_t size) {
  __wl_queue *queue = __wl_launch_queue_v1;
  const unsigned long long room = (size + 63) / 64 * 64, start = atomicAdd(&queue->bytes, room);
  if (start + room <= queue->most_bytes) return queue->parameters + start;
  return __wl_fail(cudaErrorLaunchPendingCountExceeded), nullptr;
}

__WL_LAUNCHER cudaError_t cudaLaunchDevice(void *kernel, void *parameters, dim3 grid, dim3 block, unsigned sharedBytes,
                                           cudaStream_t stream) {
  const bool grid_fits = grid.x - 1 < INT_MAX && grid.y - 1 < 65535 && grid.z - 1 < 65535;
  const bool block_fits = block.x - 1 < 1024 && block.y - 1 < 1024 && block.z - 1 < 64;
  if (!grid_fits || !block_fits || block.x * block.y * block.z > 1024) return __wl_fail(cudaErrorInvalidConfiguration);
  __wl_queue *queue = __wl_launch_queue_v1;
  const unsigned long long index = atomicAdd(&queue->launch_count, 1ull);
  if (index >= queue->most_launches) return __wl_fail(cudaErrorLaunchPendingCountExceeded);
  queue->launches[index] = {kernel, parameters, stream, grid, block, sharedBytes};
  return cudaSuccess;
}

#undef __WL_LAUNCHER

// Streams and events, which have nothing left to order

__WL_DEVICE cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
  *stream = (cudaStream_t)__wl_launch_queue_v1;
  return __wl_require(flags == cudaStreamNonBlocking);
}
__WL_DEVICE cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
  *event = (cudaEvent_t)__wl_launch_queue_v1;
  return __wl_require(flags == cudaEventDisableTiming);
}

__WL_DEVICE cudaError_t __wl_require_ordered(cudaStream_t stream) {
  return __wl_require(stream != cudaStreamTailLaunch && stream != cudaStreamFireAndForget);
}
__WL_DEVICE cudaError_t cudaEventRecord(cudaEvent_t, cudaStream_t stream = 0) { return __wl_require_ordered(stream); }
__WL_DEVICE cudaError_t cudaEventRecordWithFlags(cudaEvent_t, cudaStream_t stream = 0, unsigned = 0) {
  return __wl_require_ordered(stream);
}
__WL_DEVICE cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t, unsigned = 0) {
  return __wl_require_ordered(stream);
}
__WL_DEVICE cudaError_t cudaStreamDestroy(cudaStream_t stream) { return __wl_require_ordered(stream); }
__WL_DEVICE cudaError_t cudaEventDestroy(cudaEvent_t) { return cudaSuccess; }

// Memory

__WL_DEVICE cudaError_t cudaMalloc(void **pointer, size_t size) {
  *pointer = size ? malloc(size) : nullptr;
  return *pointer || !size ? cudaSuccess : __wl_fail(cudaErrorMemoryAllocation);
}
template <class T> __WL_DEVICE cudaError_t cudaMalloc(T **pointer, size_t size) {
  return cudaMalloc((void **)pointer, size);
}
__WL_DEVICE cudaError_t cudaFree(void *pointer) { return free(pointer), cudaSuccess; }

// Copies rows, or fills them if there is no source. Only a kernel can reach the heap of `malloc` on every device.
template <class Byte>
__global__ void __wl_transfer(Byte *to, size_t to_pitch, const Byte *from, size_t from_pitch, Byte value, size_t width,
                              size_t height) {
  for (size_t y = blockIdx.y; y < height; y += gridDim.y)
    for (size_t x = blockIdx.x * blockDim.x + threadIdx.x; x < width; x += gridDim.x * blockDim.x)
      to[y * to_pitch + x] = from ? from[y * from_pitch + x] : value;
}

__WL_DEVICE cudaError_t __wl_start_transfer(void *to, size_t to_pitch, const void *from, size_t from_pitch, char value,
                                            size_t width, size_t height, cudaStream_t stream) {
  if (!width || !height) return cudaSuccess;
  const cudaError_t earlier = cudaGetLastError();
  const dim3 grid(min((width + 255) / 256, (size_t)256), min(height, (size_t)256));
  __wl_transfer<<<grid, 256, 0, stream>>>((char *)to, to_pitch, (const char *)from, from_pitch, value, width, height);
  const cudaError_t own = cudaPeekAtLastError();
  if (!own && earlier) __wl_last_error() = earlier;
  return own;
}

__WL_DEVICE cudaError_t cudaMemcpy2DAsync(void *dst, size_t dstPitch, const void *src, size_t srcPitch, size_t width,
                                          size_t height, cudaMemcpyKind kind, cudaStream_t stream = 0) {
  if (kind != cudaMemcpyDeviceToDevice && kind != cudaMemcpyDefault) return __wl_fail(cudaErrorInvalidMemcpyDirection);
  if (width > dstPitch || width > srcPitch) return __wl_fail(cudaErrorInvalidPitchValue);
  if (width && !(dst && src)) return __wl_fail(cudaErrorInvalidValue);
  return __wl_start_transfer(dst, dstPitch, src, srcPitch, 0, width, height, stream);
}
__WL_DEVICE cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, cudaMemcpyKind kind,
                                        cudaStream_t stream = 0) {
  return cudaMemcpy2DAsync(dst, count, src, count, count, 1, kind, stream);
}

__WL_DEVICE cudaError_t cudaMemset2DAsync(void *dst, size_t pitch, int value, size_t width, size_t height,
                                          cudaStream_t stream = 0) {
  if (width > pitch || (width && !dst)) return __wl_fail(cudaErrorInvalidValue);
  return __wl_start_transfer(dst, pitch, nullptr, 0, value, width, height, stream);
}
__WL_DEVICE cudaError_t cudaMemsetAsync(void *dst, int value, size_t count, cudaStream_t stream = 0) {
  return cudaMemset2DAsync(dst, count, value, count, 1, stream);
}
