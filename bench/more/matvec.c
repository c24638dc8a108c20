/* A row-major matrix times a vector, one row a thread: neighbouring threads read a whole row apart. */
#include "bench.h"

static int rows, columns;
static float *want;
static Buffer d_matrix, d_vector, d_product;

void setup(void) {
    rows = pick(4000, 150, 100000);
    columns = pick(1500, 70, 1500);
    const float *matrix = random_floats(rows * columns, -1, 1), *vector = random_floats(columns, -1, 1);
    want = NEW(float, rows);
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++) want[row] += matrix[row * columns + column] * vector[column];
    d_matrix = input(matrix, rows * columns * sizeof(float));
    d_vector = input(vector, columns * sizeof(float));
    d_product = output(rows * sizeof(float));
}

void run(void) {
    LAUNCH("matvec", D1(rows), D1(64), MEM(d_matrix), MEM(d_vector), MEM(d_product), INT(rows), INT(columns));
}

void check(void) { expect_floats(d_product, want, rows, 1e-4, 1e-5); }
