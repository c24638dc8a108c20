/* Matrix multiplication with 64 x 64 tiles, 4 x 4 results a thread in registers, and float4 loads and stores. */
#include "bench.h"

static int m, n, k; /* The kernel needs multiples of four. */
static float *want;
static Buffer d_a, d_b, d_c;

void setup(void) {
    m = pick(700, 72, 3000);
    n = pick(760, 100, 2900);
    k = pick(500, 36, 1000);
    const float *a = random_floats(m * k, -1, 1), *b = random_floats(k * n, -1, 1);
    want = NEW(float, m * n);
    for (int row = 0; row < m; row++)
        for (int i = 0; i < k; i++)
            for (int column = 0; column < n; column++) want[row * n + column] += a[row * k + i] * b[i * n + column];
    d_a = input(a, m * k * sizeof(float));
    d_b = input(b, k * n * sizeof(float));
    d_c = output(m * n * sizeof(float));
}

void run(void) { LAUNCH("sgemm", D2(n / 4, m / 4), D2(16, 16), MEM(d_a), MEM(d_b), MEM(d_c), INT(m), INT(n), INT(k)); }

void check(void) { expect_floats(d_c, want, m * n, 1e-4, 1e-5); }
