#include "cuda.cuh"

#define TILE 64
#define DEPTH 16

__global__ void sgemm(const float4 *a, const float4 *b, float4 *c, int m, int n, int k) {
    __shared__ float tile_a[DEPTH][TILE];
    __shared__ float4 tile_b[DEPTH][TILE / 4];
    const int tx = threadIdx.x, ty = threadIdx.y, tid = 16 * ty + tx;
    const int top = blockIdx.y * TILE, column = blockIdx.x * TILE + 4 * tx;
    const int load_row = tid / 4, load_depth = tid % 4 * 4;
    const float4 zero = make_float4(0.0f, 0.0f, 0.0f, 0.0f);

    float sums[4][4] = {{0.0f}};
    for (int base = 0; base < k; base += DEPTH) {
        const bool inside = top + load_row < m && base + load_depth < k;
        const float4 from_a = inside ? a[((top + load_row) * k + base + load_depth) / 4] : zero;
        tile_a[load_depth][load_row] = from_a.x;
        tile_a[load_depth + 1][load_row] = from_a.y;
        tile_a[load_depth + 2][load_row] = from_a.z;
        tile_a[load_depth + 3][load_row] = from_a.w;
        tile_b[ty][tx] = base + ty < k && column < n ? b[((base + ty) * n + column) / 4] : zero;
        __syncthreads();
#pragma unroll
        for (int d = 0; d < DEPTH; d++) {
            const float4 right = tile_b[d][tx];
#pragma unroll
            for (int r = 0; r < 4; r++) {
                const float left = tile_a[d][4 * ty + r];
                sums[r][0] += left * right.x;
                sums[r][1] += left * right.y;
                sums[r][2] += left * right.z;
                sums[r][3] += left * right.w;
            }
        }
        __syncthreads();
    }
#pragma unroll
    for (int r = 0; r < 4; r++) {
        const int row = top + 4 * ty + r;
        if (row < m && column < n)
            c[(row * n + column) / 4] = make_float4(sums[r][0], sums[r][1], sums[r][2], sums[r][3]);
    }
}

EXPORTS(EXPORT(sgemm))
