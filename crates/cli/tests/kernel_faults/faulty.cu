// Faulty kernels. A comment marks the line of each finding with its kind, and there must be no other.
#include <cstdlib>
#include <initializer_list>

constexpr int COUNT = 1000;
__device__ int table[5];

__global__ void unused_read(int *data) {
    int unused = data[COUNT]; // out-of-bounds
}

__global__ void far_away(int *data) {
    data[-100000 - (int)threadIdx.x] = 0; // out-of-bounds
}

__global__ void endless_search(int *data) {
    while (*data != 1) data++; // out-of-bounds
}

__global__ void variable_overrun(int *) {
    if (blockIdx.x == 0 && threadIdx.x <= 5) table[threadIdx.x] = 1; // out-of-bounds
}

__device__ void clear(int *values, int count) {
    for (int i = 0; i < count; i++) values[i] = 0; // out-of-bounds
}

__global__ void private_overrun_in_callee(int *) {
    int first[4], second[4];
    clear(threadIdx.x % 2 ? first : second, 5);
}

__global__ void heap_use_after_free(int *) {
    int *own = (int *)malloc(64);
    free(own);
    if (blockIdx.x == 0 && threadIdx.x == 0) *own = 1; // use-after-free
}

__global__ void reset_races_with_atomics(int *data) {
    if (blockIdx.x == 0 && threadIdx.x == 0) *data = 0;
    atomicAdd(data, 1); // race
}

__global__ void flag_read_too_early(int *data) {
    __shared__ int found;
    if (threadIdx.x == 0) found = 0;
    __syncthreads();
    if (threadIdx.x % 7 == 3) found = 1;
    if (threadIdx.x == 0) data[blockIdx.x] = found; // race
}

__global__ void wrong_lock(int *data) {
    if (threadIdx.x != 0) return;
    while (atomicCAS(data + blockIdx.x, 0, 1) != 0) {}
    data[10]++; // race
    __threadfence();
    atomicExch(data + blockIdx.x, 0);
}

__global__ void fence_too_narrow(int *data) {
    if (threadIdx.x != 0) return;
    data[1 + blockIdx.x] = 1;
    __threadfence_block();
    if (atomicAdd(data, 1) == gridDim.x - 1) data[10] = data[1] + data[2]; // race
}

__global__ void volatile_is_no_order(int *data) {
    __shared__ volatile int part[64];
    part[threadIdx.x] = threadIdx.x;
    data[blockIdx.x * 64 + threadIdx.x] = part[threadIdx.x ^ 1]; // race
}

__global__ void copied_garbage(int *data) {
    __shared__ int never_written[64], stage[64];
    int own[2];
    own[threadIdx.x % 2] = never_written[threadIdx.x];
    stage[threadIdx.x] = __shfl_xor_sync(~0u, own[threadIdx.x % 2], 1);
    if (stage[threadIdx.x] > 0) atomicAdd(data, 1); // uninitialized
}

__global__ void garbage_in_bit_operations(int *data) {
    __shared__ unsigned never_written[64];
    int *own = data + (blockIdx.x * 64 + threadIdx.x) * 3;
    own[0] = 2 * never_written[threadIdx.x]; // uninitialized
    own[1] = never_written[threadIdx.x] % 8; // uninitialized
    own[2] = never_written[threadIdx.x] | 1; // uninitialized
}

__global__ void lock_never_released(int *data) {
    while (atomicCAS(data, 0, 1) != 0) {} // barrier-divergence
}

int main() {
    for (auto kernel : {unused_read, far_away, endless_search, variable_overrun, private_overrun_in_callee,
                        heap_use_after_free, reset_races_with_atomics, flag_read_too_early, wrong_lock,
                        fence_too_narrow, volatile_is_no_order, copied_garbage, garbage_in_bit_operations,
                        lock_never_released}) {
        int *data;
        cudaMalloc(&data, COUNT * sizeof(int));
        cudaMemset(data, 0, COUNT * sizeof(int));
        kernel<<<kernel == heap_use_after_free ? 1 : 2, 64>>>(data);
        cudaDeviceReset();
    }
}
