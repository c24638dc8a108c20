#include "cuda.cuh"

#define AT(x, y, z) (((size_t)(z) * ny + (y)) * nx + (x))

__global__ void smooth(const float *in, float *out, int nx, int ny, int nz) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y * blockDim.y + threadIdx.y;
    const int z = blockIdx.z * blockDim.z + threadIdx.z;
    if (x >= nx || y >= ny || z >= nz) return;
    const float around = in[AT(max(x - 1, 0), y, z)] + in[AT(min(x + 1, nx - 1), y, z)] +
                         in[AT(x, max(y - 1, 0), z)] + in[AT(x, min(y + 1, ny - 1), z)] +
                         in[AT(x, y, max(z - 1, 0))] + in[AT(x, y, min(z + 1, nz - 1))];
    out[AT(x, y, z)] = 0.4f * in[AT(x, y, z)] + 0.1f * around;
}

EXPORTS(EXPORT(smooth))
