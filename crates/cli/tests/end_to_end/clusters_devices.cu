// Uses three devices. With an argument, it ends with launches that use another device's stream and memory.
#include <cassert>
#include <cstdio>
#include <initializer_list>

__device__ int variable = 1;

struct Pointers {
  int count, *to, *from;
};

__global__ void add(Pointers pointers) {
  if (threadIdx.x < pointers.count) pointers.to[threadIdx.x] = pointers.from[threadIdx.x] + variable;
}

int first_of(const int *data) {
  int value;
  assert(cudaMemcpy(&value, data, sizeof value, cudaMemcpyDefault) == cudaSuccess);
  return value;
}

int main(int argc, char **) {
  int count, *data[3], *managed;
  cudaStream_t streams[3];
  assert(cudaGetDeviceCount(&count) == cudaSuccess && count == 3);
  for (int device = 0; device < 3; device++) {
    cudaSetDevice(device);
    size_t free, total;
    cudaMemGetInfo(&free, &total);
    assert(total == 64 << 20 && free > 60 << 20);
    cudaMalloc(&data[device], 40 << 20);
    cudaMemset(data[device], 0, 32 * sizeof(int));
    cudaStreamCreate(&streams[device]);
    int own = 10 * (device + 1);
    cudaMemcpyToSymbol(variable, &own, sizeof own);
    cudaPointerAttributes attributes;
    cudaPointerGetAttributes(&attributes, data[device] + 1);
    assert(attributes.device == device && attributes.type == cudaMemoryTypeDevice);
  }

  // An event orders the streams of two devices, and a copy needs no peer access.
  cudaEvent_t done;
  cudaSetDevice(0);
  cudaEventCreate(&done);
  add<<<1, 32, 0, streams[0]>>>({32, data[0], data[0]});
  cudaEventRecord(done, streams[0]);
  cudaSetDevice(1);
  cudaStreamWaitEvent(streams[1], done);
  cudaMemcpyPeerAsync(data[1], 1, data[0], 0, 32 * sizeof(int), streams[1]);
  add<<<1, 32, 0, streams[1]>>>({32, data[1], data[1]});
  cudaSetDevice(2);
  assert(first_of(data[1]) == 30);

  // A pointer that is only passed does no harm, and managed memory is for all.
  add<<<1, 32>>>({0, data[0], data[1]});
  cudaMallocManaged(&managed, sizeof(int));
  *managed = 5;
  cudaSetDevice(0);
  add<<<1, 1>>>({1, managed, managed});
  assert(cudaDeviceSynchronize() == cudaSuccess && *managed == 15);

  // What counts is the access at the launch.
  cudaSetDevice(2);
  assert(cudaDeviceEnablePeerAccess(1, 0) == cudaSuccess);
  assert(cudaDeviceEnablePeerAccess(1, 0) == cudaErrorPeerAccessAlreadyEnabled);
  add<<<1, 32>>>({32, data[2], data[1]});
  assert(cudaDeviceDisablePeerAccess(1) == cudaSuccess);
  assert(first_of(data[2]) == 60);

  if (argc > 1) {
    add<<<1, 32, 0, streams[0]>>>({32, data[0], data[0]});
    puts(cudaGetErrorName(cudaGetLastError()));
    // Access has a direction.
    cudaDeviceEnablePeerAccess(1, 0);
    cudaSetDevice(1);
    add<<<1, 32>>>({32, data[1], data[2]});
    puts(cudaGetErrorName(cudaDeviceSynchronize()));
    cudaSetDevice(2);
    assert(first_of(data[2]) == 60);
  }
  for (int *pointer : {data[0], data[1], data[2], managed}) cudaFree(pointer);
}
