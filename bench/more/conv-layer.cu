#include "cuda.cuh"

__global__ void convolve_layer(const float *images, const float *weights, const float *biases,
                               float *out, int outputs, int channels, int filters, int side, int taps) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < outputs; i += gridDim.x * blockDim.x) {
        const int x = i % side, y = i / side % side;
        const int filter = i / (side * side) % filters, image = i / (side * side * filters);
        float sum = biases[filter];
        for (int c = 0; c < channels; c++)
            for (int ky = 0; ky < taps; ky++)
                for (int kx = 0; kx < taps; kx++) {
                    const int row = y + ky - taps / 2, column = x + kx - taps / 2;
                    if (row >= 0 && row < side && column >= 0 && column < side)
                        sum += images[((image * channels + c) * side + row) * side + column] *
                               weights[((filter * channels + c) * taps + ky) * taps + kx];
                }
        out[i] = fmaxf(sum, 0.0f);
    }
}

EXPORTS(EXPORT(convolve_layer))
