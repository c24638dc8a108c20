/* Bitonic sort of 32-bit keys: short strides in local memory, and one launch for each long stride. */
#include "bench.h"

enum { GROUP = 256, TILE = 2 * GROUP };

static int n;
static uint32_t *want;
static Buffer d_keys;

static int ascending(const void *left, const void *right) {
    const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

void setup(void) {
    n = pick(1 << 17, 1 << 11, 1 << 23);
    uint32_t *keys = NEW(uint32_t, n);
    want = NEW(uint32_t, n);
    for (int i = 0; i < n; i++) want[i] = keys[i] = random_u32();
    qsort(want, n, sizeof *want, ascending);
    d_keys = inout(keys, n * sizeof *keys);
}

void run(void) {
    LAUNCH("sort_tiles", D1(n / 2), D1(GROUP), MEM(d_keys));
    for (int size = 2 * TILE; size <= n; size *= 2) {
        for (int stride = size / 2; stride >= TILE; stride /= 2)
            LAUNCH("merge_global", D1(n / 2), D1(GROUP), MEM(d_keys), INT(size), INT(stride));
        LAUNCH("merge_tiles", D1(n / 2), D1(GROUP), MEM(d_keys), INT(size));
    }
}

void check(void) { expect_ints(d_keys, want, n); }
