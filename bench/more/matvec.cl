__kernel void matvec(__global const float *matrix, __global const float *vector, __global float *product, uint rows,
                     uint columns) {
    const size_t row = get_global_id(0);
    if (row >= rows) return;
    float sum = 0.0f;
    for (size_t column = 0; column < columns; column++) sum += matrix[row * columns + column] * vector[column];
    product[row] = sum;
}
