#include "cuda.cuh"

__global__ void expand(const int *first_edge, const int *targets, int *depths,
                       const int *frontier, int *next, int *next_sizes, int size, int level) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= size) return;
    const int node = frontier[i];
    for (int edge = first_edge[node]; edge < first_edge[node + 1]; edge++) {
        const int target = targets[edge];
        if (depths[target] == -1 && atomicCAS(&depths[target], -1, level + 1) == -1)
            next[atomicAdd(&next_sizes[level], 1)] = target;
    }
}

EXPORTS(EXPORT(expand))
