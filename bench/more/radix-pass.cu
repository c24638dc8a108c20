#include "cuda.cuh"

#define GROUP 128
#define BITS 4
#define DIGITS (1 << BITS)

/* Returns the sum of the earlier threads' values, and leaves the total in sums[GROUP - 1]. */
__device__ unsigned exclusive_scan(unsigned *sums, unsigned value) {
    const unsigned tid = threadIdx.x;
    sums[tid] = value;
    __syncthreads();
    for (unsigned offset = 1; offset < GROUP; offset <<= 1) {
        const unsigned before = tid >= offset ? sums[tid - offset] : 0;
        __syncthreads();
        sums[tid] += before;
        __syncthreads();
    }
    return sums[tid] - value;
}

__global__ void count_digits(const unsigned *keys, unsigned *counts, unsigned n, int shift) {
    __shared__ unsigned bins[DIGITS];
    const unsigned tid = threadIdx.x, i = blockIdx.x * blockDim.x + threadIdx.x;
    if (tid < DIGITS) bins[tid] = 0;
    __syncthreads();
    if (i < n) atomicAdd(&bins[(keys[i] >> shift) % DIGITS], 1);
    __syncthreads();
    if (tid < DIGITS) counts[tid * gridDim.x + blockIdx.x] = bins[tid];
}

/* Runs as one block. */
__global__ void scan_counts(unsigned *counts, unsigned n) {
    __shared__ unsigned sums[GROUP];
    unsigned carry = 0;
    for (unsigned base = 0; base < n; base += GROUP) {
        const unsigned i = base + threadIdx.x;
        const unsigned before = exclusive_scan(sums, i < n ? counts[i] : 0);
        if (i < n) counts[i] = carry + before;
        carry += sums[GROUP - 1];
        __syncthreads();
    }
}

__global__ void scatter_keys(const unsigned *keys, const unsigned *offsets, unsigned *sorted, unsigned n, int shift) {
    __shared__ unsigned sums[GROUP], tile[GROUP], first[DIGITS];
    const unsigned tid = threadIdx.x, i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned key = i < n ? keys[i] : 0xffffffffu; /* Padding stays at the tile's end. */
    for (int bit = shift; bit < shift + BITS; bit++) {
        const unsigned one = (key >> bit) & 1;
        const unsigned ones_before = exclusive_scan(sums, one);
        tile[one ? GROUP - sums[GROUP - 1] + ones_before : tid - ones_before] = key;
        __syncthreads();
        key = tile[tid];
    }
    const unsigned digit = (key >> shift) % DIGITS;
    if (tid == 0 || digit != (tile[tid - 1] >> shift) % DIGITS) first[digit] = tid;
    __syncthreads();
    if (i < n) sorted[offsets[digit * gridDim.x + blockIdx.x] + tid - first[digit]] = key;
}

EXPORTS(EXPORT(count_digits), EXPORT(scan_counts), EXPORT(scatter_keys))
