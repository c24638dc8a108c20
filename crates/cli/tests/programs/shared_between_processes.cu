// A child process uses its parent's memory, event and pool.
#include <sys/wait.h>
#include <unistd.h>

#include <initializer_list>

#include "expect.h"

#define OK(...) EXPECT((__VA_ARGS__) == cudaSuccess)

const int count = 3000;

__global__ void add(int *values, int term) { values[blockIdx.x * blockDim.x + threadIdx.x] += term; }

struct Handles {
  cudaIpcMemHandle_t memory[2];
  cudaIpcEventHandle_t event;
  cudaMemPoolPtrExportData pooled;
  long pool;
};

int child(const Handles &handles) {
  int *values[3];
  cudaEvent_t event;
  cudaMemPool_t pool;
  for (int i : {0, 1}) OK(cudaIpcOpenMemHandle((void **)&values[i], handles.memory[i], cudaIpcMemLazyEnablePeerAccess));
  OK(cudaIpcOpenEventHandle(&event, handles.event));
  OK(cudaMemPoolImportFromShareableHandle(&pool, (void *)handles.pool, cudaMemHandleTypePosixFileDescriptor, 0));
  OK(cudaMemPoolImportPointer((void **)&values[2], pool, (cudaMemPoolPtrExportData *)&handles.pooled));
  OK(cudaStreamWaitEvent(0, event));
  for (int i : {0, 1, 2}) add<<<count / 100, 100>>>(values[i], 10 + i);
  OK(cudaEventRecord(event));
  cudaPointerAttributes attributes;
  OK(cudaPointerGetAttributes(&attributes, values[0] + 1));
  EXPECT(attributes.type == cudaMemoryTypeDevice);
  for (int i : {0, 1}) OK(cudaIpcCloseMemHandle(values[i]));
  OK(cudaFreeAsync(values[2], 0));
  const int status = finish();
  EXPECT(cudaIpcCloseMemHandle(values[0]) == cudaErrorInvalidValue);
  EXPECT(cudaIpcOpenMemHandle((void **)values, cudaIpcMemHandle_t(), 1) == cudaErrorInvalidValue);
  return status;
}

int main(int arguments, char **) {
  Handles handles;
  if (arguments > 1) return read(0, &handles, sizeof handles) == sizeof handles ? child(handles) : 1;

  // Neighbours share a page.
  int *values[3], descriptor, channel[2], status;
  cudaMemPool_t pool;
  const cudaMemPoolProps properties = {
      cudaMemAllocationTypePinned, cudaMemHandleTypePosixFileDescriptor, {cudaMemLocationTypeDevice, 0}};
  for (int i : {0, 1}) OK(cudaMalloc(&values[i], count * sizeof(int)));
  OK(cudaMemPoolCreate(&pool, &properties));
  OK(cudaDeviceSetMemPool(0, pool));
  OK(cudaMallocAsync(&values[2], count * sizeof(int), 0));
  for (int *each : values) OK(cudaMemset(each, 1, count * sizeof(int)));
  for (int i : {0, 1}) OK(cudaIpcGetMemHandle(&handles.memory[i], values[i]));
  OK(cudaMemPoolExportToShareableHandle(&descriptor, pool, cudaMemHandleTypePosixFileDescriptor, 0));
  OK(cudaMemPoolExportPointer(&handles.pooled, values[2]));
  handles.pool = dup(descriptor);

  // The child has to wait for the event, or this fill would undo its work.
  cudaEvent_t event;
  OK(cudaEventCreateWithFlags(&event, cudaEventDisableTiming | cudaEventInterprocess));
  OK(cudaIpcGetEventHandle(&handles.event, event));
  OK(cudaLaunchHostFunc(0, [](void *) { usleep(200000); }, nullptr));
  OK(cudaMemsetAsync(values[0], 0, count * sizeof(int)));
  OK(cudaEventRecord(event));

  EXPECT(pipe(channel) == 0 && write(channel[1], &handles, sizeof handles) == sizeof handles && dup2(channel[0], 0) == 0);
  if (vfork() == 0) _exit(execl("/proc/self/exe", "child", "child", nullptr));
  wait(&status);
  OK(cudaEventSynchronize(event));
  for (int i : {0, 1, 2}) {
    int found[count];
    OK(cudaMemcpy(found, values[i], sizeof found, cudaMemcpyDeviceToHost));
    for (int at : {0, count - 1}) EXPECT(found[at] == (i ? 0x01010101 : 0) + 10 + i);
    OK(cudaFree(values[i]));
  }
  unsigned long long most;
  OK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemHigh, &most));
  EXPECT(most == count * sizeof(int));
  OK(cudaMemPoolDestroy(pool));
  return status ? 1 : finish();
}
