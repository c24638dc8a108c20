/* The host side of vadd for the `size` figure. The driver defines ELEMENTS.
 * It holds three device arrays and at most one host array at a time, so any more memory is the platform's. */
#include "bench.h"

static const size_t bytes = ELEMENTS * sizeof(int);
static Buffer d_a, d_b, d_c;

static Buffer count_from(int first) {
    int *values = allocate(bytes);
    for (int i = 0; i < ELEMENTS; i++) values[i] = first + i;
    Buffer buffer = input(values, bytes);
    free(values);
    return buffer;
}

void setup(void) {
    d_a = count_from(0);
    d_b = count_from(1);
    d_c = output(bytes);
}

void run(void) { LAUNCH("vadd", D1(ELEMENTS), D1(512), MEM(d_a), MEM(d_b), MEM(d_c), INT(ELEMENTS)); }

void check(void) {
    int *got = allocate(bytes);
    download(got, d_c, bytes);
    for (int i = 0; i < ELEMENTS; i++)
        if (got[i] != 2 * i + 1) wrong("element %d is %d, not %d", i, got[i], 2 * i + 1);
    free(got);
}
