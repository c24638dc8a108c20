#include "cuda.cuh"

__constant__ float basis[64];

__global__ void dct(const float *image, float *out, int width, int height) {
    const int tile_x = blockIdx.x * blockDim.x + threadIdx.x;
    const int tile_y = blockIdx.y * blockDim.y + threadIdx.y;
    if (8 * tile_x >= width || 8 * tile_y >= height) return;
    const int corner = 8 * (tile_y * width + tile_x);

    float rows[8][8];
    for (int y = 0; y < 8; y++) {
        float pixels[8];
        for (int x = 0; x < 8; x++) pixels[x] = image[corner + y * width + x];
        for (int u = 0; u < 8; u++) {
            float sum = 0.0f;
            for (int x = 0; x < 8; x++) sum += basis[8 * u + x] * pixels[x];
            rows[y][u] = sum;
        }
    }
    for (int v = 0; v < 8; v++)
        for (int u = 0; u < 8; u++) {
            float sum = 0.0f;
            for (int y = 0; y < 8; y++) sum += basis[8 * v + y] * rows[y][u];
            out[corner + v * width + u] = sum;
        }
}

EXPORTS(EXPORT(dct), EXPORT(basis))
