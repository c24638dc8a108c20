// Correct kernels that look like faulty ones. The checker must say nothing.
#include <cstdio>
#include <cstdlib>
#include <initializer_list>

constexpr int BLOCKS = 12, THREADS = 64, ALL = BLOCKS * THREADS;

__global__ void spin_locks(int *state, int *out) {
    int *lock = state + threadIdx.x % 3;
    while (atomicCAS(lock, 0, 1) != 0) {}
    __threadfence();
    out[threadIdx.x % 3] += 3;
    __threadfence();
    atomicExch(lock, 0);
}

__global__ void lock_for_a_block(int *state, int *out) {
    if (threadIdx.x == 0) while (atomicCAS(state, 0, 1) != 0) {}
    __syncthreads();
    out[threadIdx.x] += THREADS;
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0) atomicExch(state, 0);
}

__global__ void shared_lock(int *, int *out) {
    __shared__ int lock, count;
    if (threadIdx.x == 0) lock = count = 0;
    __syncthreads();
    for (bool done = false; !done;) {
        if (atomicCAS(&lock, 0, 1) == 0) {
            count++;
            __threadfence_block();
            atomicExch(&lock, 0);
            done = true;
        }
    }
    __syncthreads();
    if (threadIdx.x == 0) atomicAdd(out, count);
}

__global__ void look_back(int *state, int *out) {
    volatile int *flags = state;
    if (threadIdx.x != 0) return;
    int *sums = state + BLOCKS, before = 0;
    if (blockIdx.x > 0) {
        int flag = flags[blockIdx.x - 1];
        while (flag == 0) flag = flags[blockIdx.x - 1];
        before = sums[blockIdx.x - 1];
    }
    sums[blockIdx.x] = before + THREADS;
    __threadfence();
    flags[blockIdx.x] = 1;
    if (blockIdx.x == BLOCKS - 1) *out = sums[0] * BLOCKS;
}

__device__ void meet(int *count, int round) {
    __syncthreads();
    if (threadIdx.x == 0) {
        __threadfence();
        atomicAdd(count, 1);
        while (*(volatile int *)count < round * BLOCKS) {}
    }
    __syncthreads();
}

__global__ void grid_barrier(int *state, int *out) {
    int i = blockIdx.x * THREADS + threadIdx.x, *ring = state + 1;
    for (int round = 0; round < 3; round++) {
        int next = ring[(i + 100) % ALL] + ring[0];
        meet(state, 2 * round + 1);
        ring[i] = next + 1;
        meet(state, 2 * round + 2);
    }
    atomicAdd(out, ring[ALL - 1 - i] == 7);
}

__global__ void release_and_acquire(int *state, int *out) {
    int seen;
    if (blockIdx.x == 0 && threadIdx.x == 0) {
        state[1] = ALL;
        asm volatile("st.release.gpu.s32 [%0], 1;" ::"l"(state) : "memory");
    }
    asm volatile("ld.relaxed.gpu.s32 %0, [%1];" : "=r"(seen) : "l"(state) : "memory");
    if (blockIdx.x == 1 && threadIdx.x == 0) {
        do asm volatile("ld.acquire.gpu.s32 %0, [%1];" : "=r"(seen) : "l"(state) : "memory");
        while (!seen);
        *out = state[1];
    }
}

// The usual way to make an atomic that the hardware lacks starts with a plain read.
__global__ void compare_and_swap_loop(int *, int *out) {
    int old = *out, assumed;
    do {
        assumed = old;
        old = atomicCAS(out, assumed, assumed + 1);
    } while (old != assumed);
}

__global__ void same_value(int *state, int *out) {
    __shared__ int base;
    base = blockIdx.x;
    for (int i = 0; i < 3; i++) state[0] = 1;
    atomicAdd(out, base == blockIdx.x);
}

__global__ void garbage_is_dropped(int *, int *out) {
    __shared__ int part[THREADS];
    if (threadIdx.x < 10) part[threadIdx.x] = 1;
    __syncthreads();
    int twice = 2 * part[threadIdx.x];
    atomicAdd(out, threadIdx.x < 10 ? twice / 2 : 1);
}

struct Flags {
    unsigned low : 3, high : 9;
};

__global__ void bit_fields(int *, int *out) {
    __shared__ Flags flags[THREADS];
    flags[threadIdx.x].high = 300;
    flags[threadIdx.x].low = 1;
    atomicAdd(out, flags[threadIdx.x].low * flags[threadIdx.x].high / 300);
}

__global__ void garbage_bytes_are_packed(int *, int *out) {
    __shared__ uchar4 pixels[THREADS];
    pixels[threadIdx.x].x = 1;
    uchar4 own = pixels[threadIdx.x];
    pixels[threadIdx.x] = make_uchar4(own.w, own.z, own.y, own.x);
    atomicAdd(out, pixels[threadIdx.x].w);
}

__global__ void private_array_of_vectors(int *state, int *out) {
    char letters[3];
    int words[8];
    letters[threadIdx.x % 3] = 1;
    for (int i = 0; i < 2; i++) ((int4 *)words)[i] = ((int4 *)state)[i];
    atomicAdd(out, words[threadIdx.x % 8] + letters[threadIdx.x % 3]);
}

__device__ int depth(int n) {
    int path[4] = {n, 1, 1, 1};
    return n == 0 ? 1 : depth(n - 1) * path[1 + n % 3];
}

__global__ void heap_and_stack(int *, int *out) {
    int *own = (int *)malloc(3 * sizeof(int));
    own[2] = depth(threadIdx.x % 5);
    atomicAdd(out, own[2]);
    free(own);
}

int main() {
    int *state, *out, failures = 0;
    cudaMalloc(&state, 2 * ALL * sizeof(int));
    cudaMallocManaged(&out, THREADS * sizeof(int));
    for (auto kernel : {spin_locks, lock_for_a_block, shared_lock, look_back, grid_barrier, release_and_acquire,
                        compare_and_swap_loop, same_value, garbage_is_dropped, bit_fields, private_array_of_vectors,
                        garbage_bytes_are_packed, heap_and_stack}) {
        cudaMemset(state, 0, 2 * ALL * sizeof(int));
        for (int i = 0; i < THREADS; i++) out[i] = 0;
        kernel<<<BLOCKS, THREADS>>>(state, out);
        failures += cudaDeviceSynchronize() != cudaSuccess || out[2] + out[1] + out[0] != ALL * (out[1] ? 3 : 1);
    }
    cudaFree(state);
    cudaFree(out);
    printf("%d failures\n", failures);
}
