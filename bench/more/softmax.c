/* Softmax with a group for each row. CUDA reduces with warp shuffles, and OpenCL 1.2 in local memory. */
#include "bench.h"

enum { GROUP = 128 };

static int rows, columns;
static float *want;
static Buffer d_logits, d_probabilities;

void setup(void) {
    rows = pick(4000, 12, 100000);
    columns = pick(1000, 300, 1000);
    const float *logits = random_floats(rows * columns, -8, 8);
    want = NEW(float, rows * columns);
    for (int start = 0; start < rows * columns; start += columns) {
        double sum = 0;
        for (int i = start; i < start + columns; i++) sum += exp(logits[i]);
        for (int i = start; i < start + columns; i++) want[i] = exp(logits[i]) / sum;
    }
    d_logits = input(logits, rows * columns * sizeof(float));
    d_probabilities = output(rows * columns * sizeof(float));
}

void run(void) { LAUNCH("softmax", D1(rows * GROUP), D1(GROUP), MEM(d_logits), MEM(d_probabilities), INT(columns)); }

void check(void) { expect_floats(d_probabilities, want, rows * columns, 0, 3e-6); }
