#include "cuda.cuh"

#define POINTS 512
#define HALF (POINTS / 2)
#define PI 3.14159265358979f

/* Stockham's radix-2 FFT. Each thread does one butterfly a stage. */
__global__ void fft(const float2 *signals, float2 *spectra) {
    __shared__ float2 data[POINTS];
    const int tid = threadIdx.x;
    const int base = blockIdx.x * POINTS;
    float2 a = signals[base + tid], b = signals[base + tid + HALF];
    for (int span = 1; span < POINTS; span *= 2) {
        const int k = tid & (span - 1);
        float s, c;
        sincosf(-PI * k / span, &s, &c);
        const float2 turned = make_float2(b.x * c - b.y * s, b.x * s + b.y * c);
        data[2 * tid - k] = make_float2(a.x + turned.x, a.y + turned.y);
        data[2 * tid - k + span] = make_float2(a.x - turned.x, a.y - turned.y);
        __syncthreads();
        a = data[tid];
        b = data[tid + HALF];
        __syncthreads();
    }
    spectra[base + tid] = a;
    spectra[base + tid + HALF] = b;
}

EXPORTS(EXPORT(fft))
