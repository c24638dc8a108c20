#include "cuda.cuh"

__global__ void to_grey(const unsigned char *rgb, unsigned char *grey, unsigned width, unsigned height) {
    const unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
    const unsigned y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    const unsigned i = y * width + x;
    const unsigned char r = rgb[3 * i], g = rgb[3 * i + 1], b = rgb[3 * i + 2];
    grey[i] = (unsigned char)(0.299f * r + 0.587f * g + 0.114f * b + 0.5f);
}

EXPORTS(EXPORT(to_grey))
