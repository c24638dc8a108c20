// Does what its argument names, and ends with 0 if that has gone well.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <thread>

__global__ void increment(int *data) { data[threadIdx.x]++; }

__global__ void hoard(char **last) {
  for (;;) {
    char *more = (char *)malloc(1 << 16);
    *(char **)more = *last;
    *last = more;
  }
}

// Makes and ends one of each kind of object.
bool counts_to(int launches) {
  int *data, result = 0;
  cudaStream_t stream;
  cudaEvent_t event;
  cudaStreamCreate(&stream);
  cudaEventCreate(&event);
  cudaMalloc(&data, 32 * sizeof(int));
  cudaMemsetAsync(data, 0, 32 * sizeof(int), stream);
  for (int i = 0; i < launches; i++) increment<<<1, 32, 0, stream>>>(data);
  cudaEventRecord(event, stream);
  cudaMemcpyAsync(&result, data, sizeof result, cudaMemcpyDeviceToHost, stream);
  cudaStreamSynchronize(stream);
  cudaFree(data);
  cudaEventDestroy(event);
  cudaStreamDestroy(stream);
  return result == launches;
}

long peak_kilobytes_after(int rounds) {
  for (int i = 0; i < rounds; i++) counts_to(10);
  rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

bool forks_among_busy_threads() {
  std::atomic<bool> is_well{true}, is_over{false};
  std::thread threads[3];
  for (std::thread &thread : threads)
    thread = std::thread([&] {
      while (!is_over)
        if (!counts_to(30)) is_well = false;
    });
  for (int i = 0; i < 20 && is_well; i++) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(60);
      _exit(!counts_to(30));
    }
    int status;
    waitpid(child, &status, 0);
    if (status != 0) is_well = false;
  }
  is_over = true;
  for (std::thread &thread : threads) thread.join();
  return is_well;
}

int main(int, char *argv[]) {
  if (!strcmp(argv[1], "fork")) return !forks_among_busy_threads();
  if (!strcmp(argv[1], "launches")) {
    long before = peak_kilobytes_after(10000);
    return peak_kilobytes_after(10000) > before + 1000;
  }
  int *data;
  cudaMalloc(&data, 1 << 20);
  if (!strcmp(argv[1], "heap")) hoard<<<1, 1>>>((char **)data);
  if (!strcmp(argv[1], "unchecked") || !strcmp(argv[1], "checked")) {
    while (cudaMalloc(&data, 16 << 20) == cudaSuccess) continue;
    if (!strcmp(argv[1], "checked")) return 1;
    increment<<<1, 32>>>(data);
  }
  cudaDeviceSynchronize();
}
