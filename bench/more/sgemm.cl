#define TILE 64
#define DEPTH 16

__kernel void sgemm(__global const float4 *a, __global const float4 *b, __global float4 *c, int m, int n, int k) {
    __local float tile_a[DEPTH][TILE];
    __local float4 tile_b[DEPTH][TILE / 4];
    const int tx = get_local_id(0), ty = get_local_id(1), tid = 16 * ty + tx;
    const int top = get_group_id(1) * TILE, column = get_group_id(0) * TILE + 4 * tx;
    const int load_row = tid / 4, load_depth = tid % 4 * 4;
    const float4 zero = (float4)(0.0f, 0.0f, 0.0f, 0.0f);

    float sums[4][4] = {{0.0f}};
    for (int base = 0; base < k; base += DEPTH) {
        const bool inside = top + load_row < m && base + load_depth < k;
        const float4 from_a = inside ? a[((top + load_row) * k + base + load_depth) / 4] : zero;
        tile_a[load_depth][load_row] = from_a.x;
        tile_a[load_depth + 1][load_row] = from_a.y;
        tile_a[load_depth + 2][load_row] = from_a.z;
        tile_a[load_depth + 3][load_row] = from_a.w;
        tile_b[ty][tx] = base + ty < k && column < n ? b[((base + ty) * n + column) / 4] : zero;
        barrier(CLK_LOCAL_MEM_FENCE);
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
        barrier(CLK_LOCAL_MEM_FENCE);
    }
#pragma unroll
    for (int r = 0; r < 4; r++) {
        const int row = top + 4 * ty + r;
        if (row < m && column < n)
            c[(row * n + column) / 4] = (float4)(sums[r][0], sums[r][1], sums[r][2], sums[r][3]);
    }
}
