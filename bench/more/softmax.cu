#include "cuda.cuh"

#define GROUP 128
#define WARPS (GROUP / 32)

__device__ float combine(bool maximum, float a, float b) { return maximum ? fmaxf(a, b) : a + b; }

/* Gives every thread the maximum or the sum of the block's values. */
__device__ float reduce(bool maximum, float value, float *partial) {
    for (int offset = 16; offset > 0; offset /= 2)
        value = combine(maximum, value, __shfl_down_sync(0xffffffff, value, offset));
    if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = value;
    __syncthreads();
    value = partial[0];
    for (int warp = 1; warp < WARPS; warp++) value = combine(maximum, value, partial[warp]);
    return value;
}

__global__ void softmax(const float *logits, float *probabilities, int columns) {
    __shared__ float maxima[WARPS], sums[WARPS];
    const float *in = logits + (size_t)blockIdx.x * columns;
    float *out = probabilities + (size_t)blockIdx.x * columns;

    float largest = -INFINITY;
    for (int i = threadIdx.x; i < columns; i += blockDim.x) largest = fmaxf(largest, in[i]);
    largest = reduce(true, largest, maxima);

    float sum = 0.0f;
    for (int i = threadIdx.x; i < columns; i += blockDim.x) sum += out[i] = expf(in[i] - largest);
    const float scale = 1.0f / reduce(false, sum, sums);

    for (int i = threadIdx.x; i < columns; i += blockDim.x) out[i] *= scale;
}

EXPORTS(EXPORT(softmax))
