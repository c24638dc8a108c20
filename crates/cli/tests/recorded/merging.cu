// Neighbouring shared accesses that ptxas merges, and some that it leaves. merging.json has what an H100 counted.
#include <cuda_runtime.h>

// `zero` hides from the compilers what the array holds, and where an access goes.
#define KERNEL(name, declaration, body)              \
    __global__ void name(float *out, int zero) {     \
        declaration;                                 \
        int t = threadIdx.x;                         \
        s[t + zero] = out[t];                        \
        __syncthreads();                             \
        body;                                        \
    }
#define LOADS(name, type, value) KERNEL(name, __shared__ type s[512], out[t] = value)
#define STORES(name, stores) \
    KERNEL(name, __shared__ float s[512], float v = out[t + 32]; stores; __syncthreads(); out[t] = s[zero])

LOADS(pair, float, s[2 * t] + s[2 * t + 1])
LOADS(unaligned_pair, float, s[4 * t + 1] + s[4 * t + 2])
LOADS(two_of_four, float, s[4 * t] + s[4 * t + 2])
LOADS(first_three, float, s[4 * t] + s[4 * t + 1] * s[4 * t + 2])
LOADS(last_three, float, s[4 * t + 1] + s[4 * t + 2] * s[4 * t + 3])
LOADS(three_with_a_gap, float, s[4 * t] + s[4 * t + 1] * s[4 * t + 3])
LOADS(rows_of_six, float, s[6 * t] + s[6 * t + 1] * s[6 * t + 2] + s[6 * t + 3])
LOADS(unknown_start, float, s[4 * t + zero] + s[4 * t + zero + 1])
LOADS(doubles, double, s[2 * t] + s[2 * t + 1])
LOADS(shorts, short, s[4 * t] + s[4 * t + 1] * s[4 * t + 2] + s[4 * t + 3])
STORES(four_stores, s[4 * t] = v; s[4 * t + 1] = v + 1; s[4 * t + 2] = v + 2; s[4 * t + 3] = v + 3)
STORES(three_stores, s[4 * t] = v; s[4 * t + 1] = v + 1; s[4 * t + 2] = v + 2)
KERNEL(dynamic, extern __shared__ float s[], out[t] = s[4 * t] + s[4 * t + 1] * s[4 * t + 2] + s[4 * t + 3])
KERNEL(global_store_between, __shared__ float s[512], out[t + 32 + zero] = s[2 * t]; out[t] = s[2 * t + 1])
KERNEL(shared_store_between, __shared__ float s[512], s[t + 64 + zero] = s[2 * t]; out[t] = s[2 * t + 1])

int main() {
    float *out;
    cudaMalloc(&out, 64 * sizeof(float));
    cudaMemset(out, 0, 64 * sizeof(float));
    void (*kernels[])(float *, int) = {pair,         unaligned_pair,   two_of_four,          first_three,
                                       last_three,   three_with_a_gap, rows_of_six,          unknown_start,
                                       doubles,      shorts,           four_stores,          three_stores,
                                       dynamic,      global_store_between, shared_store_between};
    for (auto kernel : kernels) kernel<<<1, 32, 512 * sizeof(float)>>>(out, 0);
    return cudaDeviceSynchronize();
}
