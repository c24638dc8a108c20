#define GROUP 256
#define TILE (2 * GROUP)

/* Finishes merging runs of `size` keys, from `stride` down. Each work-item orders one pair a step. */
static void merge_steps(__local uint *tile, uint base, uint size, uint stride) {
    const uint tid = get_local_id(0);
    for (; stride > 0; stride >>= 1) {
        const uint low = 2 * tid - (tid & (stride - 1));
        const bool up = ((base + low) & size) == 0;
        const uint a = tile[low], b = tile[low + stride];
        if ((a > b) == up) {
            tile[low] = b;
            tile[low + stride] = a;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

__kernel void sort_tiles(__global uint *keys) {
    __local uint tile[TILE];
    const uint tid = get_local_id(0), base = get_group_id(0) * TILE;
    tile[tid] = keys[base + tid];
    tile[tid + GROUP] = keys[base + tid + GROUP];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint size = 2; size <= TILE; size <<= 1) merge_steps(tile, base, size, size / 2);
    keys[base + tid] = tile[tid];
    keys[base + tid + GROUP] = tile[tid + GROUP];
}

__kernel void merge_global(__global uint *keys, uint size, uint stride) {
    const uint pair = get_global_id(0);
    const uint low = 2 * pair - (pair & (stride - 1));
    const bool up = (low & size) == 0;
    const uint a = keys[low], b = keys[low + stride];
    keys[low] = up ? min(a, b) : max(a, b);
    keys[low + stride] = up ? max(a, b) : min(a, b);
}

__kernel void merge_tiles(__global uint *keys, uint size) {
    __local uint tile[TILE];
    const uint tid = get_local_id(0), base = get_group_id(0) * TILE;
    tile[tid] = keys[base + tid];
    tile[tid + GROUP] = keys[base + tid + GROUP];
    barrier(CLK_LOCAL_MEM_FENCE);
    merge_steps(tile, base, size, GROUP);
    keys[base + tid] = tile[tid];
    keys[base + tid + GROUP] = tile[tid + GROUP];
}
