#define GROUP 128
#define BITS 4
#define DIGITS (1 << BITS)

/* Returns the sum of the earlier work-items' values, and leaves the total in sums[GROUP - 1]. */
static uint exclusive_scan(__local uint *sums, uint value) {
    const uint tid = get_local_id(0);
    sums[tid] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint offset = 1; offset < GROUP; offset <<= 1) {
        const uint before = tid >= offset ? sums[tid - offset] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[tid] += before;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    return sums[tid] - value;
}

__kernel void count_digits(__global const uint *keys, __global uint *counts, uint n, int shift) {
    __local uint bins[DIGITS];
    const uint tid = get_local_id(0), i = get_global_id(0);
    if (tid < DIGITS) bins[tid] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < n) atomic_inc(&bins[(keys[i] >> shift) % DIGITS]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (tid < DIGITS) counts[tid * get_num_groups(0) + get_group_id(0)] = bins[tid];
}

/* Runs as one work-group. */
__kernel void scan_counts(__global uint *counts, uint n) {
    __local uint sums[GROUP];
    uint carry = 0;
    for (uint base = 0; base < n; base += GROUP) {
        const uint i = base + get_local_id(0);
        const uint before = exclusive_scan(sums, i < n ? counts[i] : 0);
        if (i < n) counts[i] = carry + before;
        carry += sums[GROUP - 1];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

__kernel void scatter_keys(__global const uint *keys, __global const uint *offsets, __global uint *sorted, uint n,
                           int shift) {
    __local uint sums[GROUP], tile[GROUP], first[DIGITS];
    const uint tid = get_local_id(0), i = get_global_id(0);
    uint key = i < n ? keys[i] : 0xffffffffu; /* Padding stays at the tile's end. */
    for (int bit = shift; bit < shift + BITS; bit++) {
        const uint one = (key >> bit) & 1;
        const uint ones_before = exclusive_scan(sums, one);
        tile[one ? GROUP - sums[GROUP - 1] + ones_before : tid - ones_before] = key;
        barrier(CLK_LOCAL_MEM_FENCE);
        key = tile[tid];
    }
    const uint digit = (key >> shift) % DIGITS;
    if (tid == 0 || digit != (tile[tid - 1] >> shift) % DIGITS) first[digit] = tid;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < n) sorted[offsets[digit * get_num_groups(0) + get_group_id(0)] + tid - first[digit]] = key;
}
