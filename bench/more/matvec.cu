#include "cuda.cuh"

__global__ void matvec(const float *matrix, const float *vector, float *product, unsigned rows, unsigned columns) {
    const size_t row = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows) return;
    float sum = 0.0f;
    for (size_t column = 0; column < columns; column++) sum += matrix[row * columns + column] * vector[column];
    product[row] = sum;
}

EXPORTS(EXPORT(matvec))
