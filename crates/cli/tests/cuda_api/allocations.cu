// Impossible allocations, wrong frees, pointer queries and the stream-ordered pool.
#include <cstdint>

#include "show.h"

__global__ void store(int *place, int value) { *place = value; }

uint64_t poolValue(cudaMemPoolAttr attribute) {
  cudaMemPool_t pool;
  uint64_t value = 1;
  cudaDeviceGetDefaultMemPool(&pool, 0);
  cudaMemPoolGetAttribute(pool, attribute, &value);
  return value;
}

int main() {
  int plain, *device, *pinned, *managed, *pooled, *failed = &plain;
  size_t pitch;
  unsigned flags;
  SHOW(cudaMalloc(&failed, size_t(-1)));
  printf("a failure leaves null: %d\n", failed == nullptr);
  SHOW(cudaMalloc((void **)nullptr, 4));
  SHOW(cudaMallocPitch(&failed, &pitch, size_t(1) << 30, size_t(1) << 30));
  SHOW(cudaMallocManaged(&failed, 4, 0));
  SHOW(cudaMallocManaged(&failed, 0));
  SHOW(cudaHostAlloc(&failed, 4, 0x80));

  cudaMalloc(&device, 16);
  cudaHostAlloc(&pinned, 16, cudaHostAllocPortable);
  cudaMallocManaged(&managed, 16);
  SHOW(cudaHostGetFlags(&flags, pinned + 1));
  printf("flags %u\n", flags);
  SHOW(cudaHostGetDevicePointer(&failed, &plain, 0));
  SHOW(cudaHostRegister(pinned, 16, 0));
  SHOW(cudaHostUnregister(pinned));
  SHOW(cudaFree(pinned));
  SHOW(cudaFreeHost(managed));
  SHOW(cudaFree(device));
  SHOW(cudaFree(device));

  cudaPointerAttributes attributes;
  SHOW(cudaPointerGetAttributes(&attributes, &plain));
  printf("type %d, device %d, has a device pointer %d, has a host pointer %d\n", attributes.type, attributes.device,
         attributes.devicePointer != nullptr, attributes.hostPointer != nullptr);

  cudaMemLocation first = {cudaMemLocationTypeDevice, 0};
  SHOW(cudaMemPrefetchAsync(managed, 16, first, 0));
  SHOW(cudaMemPrefetchAsync(pinned, 16, first, 0));
  SHOW(cudaMemAdvise(managed, 16, cudaMemAdviseSetReadMostly, first));

  cudaStream_t stream;
  cudaStreamCreate(&stream);
  cudaMallocAsync(&pooled, 1024, stream);
  printf("in use: %d\n", int(poolValue(cudaMemPoolAttrUsedMemCurrent)));
  store<<<1, 1, 0, stream>>>(pooled, 42);
  cudaMemcpyAsync(pinned, pooled, 4, cudaMemcpyDeviceToHost, stream);
  SHOW(cudaFreeAsync(pooled, stream));
  SHOW(cudaStreamSynchronize(stream));
  printf("value %d, in use: %d, at most: %d\n", *pinned, int(poolValue(cudaMemPoolAttrUsedMemCurrent)),
         int(poolValue(cudaMemPoolAttrUsedMemHigh)));
}
