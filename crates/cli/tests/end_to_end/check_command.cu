// Does what its argument says. The tests find lines by the comments at their ends.
#include <cassert>
#include <csignal>
#include <string>
#include <sys/wait.h>
#include <unistd.h>

__global__ void fill(int *data) {
    data[threadIdx.x] = 1; // fill
}

__global__ void fail() { assert(threadIdx.x > 0); }

struct Buffer {
    int *data = nullptr;
    void allocate() { cudaMalloc(&data, 8 * sizeof(int)); } // allocate
    ~Buffer() { cudaFree(data); }
} buffer;

int main(int, char **arguments) {
    std::string task = arguments[1];
    buffer.allocate();
    fill<<<1, task == "correct" || task == "host" ? 8 : 10>>>(buffer.data);
    if (task == "unwaited") {
        buffer.data = nullptr;
        return 0;
    }
    cudaDeviceSynchronize();
    if (task == "correct") {
        if (fork() == 0) {
            buffer.data = nullptr;
            exit(0);
        }
        wait(nullptr);
        return 7;
    }
    if (task == "crash") *(volatile int *)8 = 0;
    if (task == "interrupt") {
        kill(getppid(), SIGINT);
        pause();
    }
    if (task == "host") {
        int *other, value;
        cudaMalloc(&other, 4);
        memcpy(&value, buffer.data, task.size()); // memcpy
        for (int i = 0; i < 1000; i++) cudaFree(other); // free
        fail<<<1, 1>>>();
        cudaDeviceSynchronize(); // synchronize
        cudaDeviceSynchronize();
        cudaDeviceReset();
        buffer.data = nullptr;
        return value;
    }
}
