// What the examples share: the size argument, error checks and a stopwatch.
#pragma once

#include <cstdio>
#include <cstdlib>

const int ThreadsPerBlock = 512;

// Enough blocks for one thread an item.
inline int blocksFor(int items) { return (items + ThreadsPerBlock - 1) / ThreadsPerBlock; }

// Reads the program's one argument, or stops the program.
inline int readSize(int argc, char *argv[], int largest) {
  char *end = nullptr;
  const long size = argc == 2 ? strtol(argv[1], &end, 10) : 0;
  if (size < 10 || size > largest || *end != '\0') {
    fprintf(stderr, "usage: %s SIZE, where SIZE is at least 10 and at most %d\n", argv[0], largest);
    exit(1);
  }
  return size;
}

#define CHECK(call) check(call, __FILE__, __LINE__)

inline void check(cudaError_t error, const char *file, int line) {
  if (error != cudaSuccess) {
    fprintf(stderr, "%s:%d: CUDA error: %s\n", file, line, cudaGetErrorString(error));
    exit(1);
  }
}

// Events measure the device's work between two points, without the copies around it.
class Stopwatch {
public:
  Stopwatch() {
    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreate(&stop));
    CHECK(cudaEventRecord(start));
  }

  ~Stopwatch() {
    cudaEventDestroy(start);
    cudaEventDestroy(stop);
  }

  // Waits for the kernel that was launched since construction, checks it and prints its time.
  void report() {
    CHECK(cudaGetLastError());
    CHECK(cudaEventRecord(stop));
    CHECK(cudaEventSynchronize(stop));
    float milliseconds;
    CHECK(cudaEventElapsedTime(&milliseconds, start, stop));
    printf("kernel time: %.3f ms\n", milliseconds);
  }

private:
  cudaEvent_t start, stop;
};
