#include "cuda.cuh"

__global__ void assign(const float *points, const float *centres, int *nearest, int n, int centre_count, int features) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float best = INFINITY;
    int winner = 0;
    for (int c = 0; c < centre_count; c++) {
        float distance = 0.0f;
        for (int f = 0; f < features; f++) {
            const float difference = points[f * n + i] - centres[c * features + f];
            distance += difference * difference;
        }
        if (distance < best) {
            best = distance;
            winner = c;
        }
    }
    nearest[i] = winner;
}

EXPORTS(EXPORT(assign))
