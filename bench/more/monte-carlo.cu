#include "cuda.cuh"

/* Xorshift, giving a number in (0, 1]. */
__device__ float next_uniform(unsigned *state) {
    *state ^= *state << 13;
    *state ^= *state >> 17;
    *state ^= *state << 5;
    return ((*state >> 8) + 1) * (1.0f / 16777216.0f);
}

__global__ void simulate(const unsigned *seeds, float *payoffs, unsigned paths, int steps, float drift,
                         float volatility, float strike) {
    const size_t path = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (path >= paths) return;
    unsigned state = seeds[path];
    float price = 1.0f, sum = 0.0f;
    for (int i = 0; i < steps; i++) {
        const float radius = sqrtf(-2.0f * logf(next_uniform(&state)));
        const float normal = radius * sinf(6.2831853f * next_uniform(&state));
        price *= expf(drift + volatility * normal);
        sum += price;
    }
    payoffs[path] = fmaxf(sum / steps - strike, 0.0f);
}

EXPORTS(EXPORT(simulate))
