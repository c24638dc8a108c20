#include "cuda.cuh"

#define GROUP 256
#define TILE (2 * GROUP)

/* Finishes merging runs of `size` keys, from `stride` down. Each thread orders one pair a step. */
__device__ void merge_steps(unsigned *tile, unsigned base, unsigned size, unsigned stride) {
    const unsigned tid = threadIdx.x;
    for (; stride > 0; stride >>= 1) {
        const unsigned low = 2 * tid - (tid & (stride - 1));
        const bool up = ((base + low) & size) == 0;
        const unsigned a = tile[low], b = tile[low + stride];
        if ((a > b) == up) {
            tile[low] = b;
            tile[low + stride] = a;
        }
        __syncthreads();
    }
}

__global__ void sort_tiles(unsigned *keys) {
    __shared__ unsigned tile[TILE];
    const unsigned tid = threadIdx.x, base = blockIdx.x * TILE;
    tile[tid] = keys[base + tid];
    tile[tid + GROUP] = keys[base + tid + GROUP];
    __syncthreads();
    for (unsigned size = 2; size <= TILE; size <<= 1) merge_steps(tile, base, size, size / 2);
    keys[base + tid] = tile[tid];
    keys[base + tid + GROUP] = tile[tid + GROUP];
}

__global__ void merge_global(unsigned *keys, unsigned size, unsigned stride) {
    const unsigned pair = blockIdx.x * blockDim.x + threadIdx.x;
    const unsigned low = 2 * pair - (pair & (stride - 1));
    const bool up = (low & size) == 0;
    const unsigned a = keys[low], b = keys[low + stride];
    keys[low] = up ? min(a, b) : max(a, b);
    keys[low + stride] = up ? max(a, b) : min(a, b);
}

__global__ void merge_tiles(unsigned *keys, unsigned size) {
    __shared__ unsigned tile[TILE];
    const unsigned tid = threadIdx.x, base = blockIdx.x * TILE;
    tile[tid] = keys[base + tid];
    tile[tid + GROUP] = keys[base + tid + GROUP];
    __syncthreads();
    merge_steps(tile, base, size, GROUP);
    keys[base + tid] = tile[tid];
    keys[base + tid + GROUP] = tile[tid + GROUP];
}

EXPORTS(EXPORT(sort_tiles), EXPORT(merge_global), EXPORT(merge_tiles))
