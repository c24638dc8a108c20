__kernel void expand(__global const int *first_edge, __global const int *targets, __global int *depths,
                     __global const int *frontier, __global int *next, __global int *next_sizes, int size, int level) {
    const int i = get_global_id(0);
    if (i >= size) return;
    const int node = frontier[i];
    for (int edge = first_edge[node]; edge < first_edge[node + 1]; edge++) {
        const int target = targets[edge];
        if (depths[target] == -1 && atomic_cmpxchg(&depths[target], -1, level + 1) == -1)
            next[atomic_inc(&next_sizes[level])] = target;
    }
}
