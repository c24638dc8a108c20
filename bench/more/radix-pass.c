/* One stable pass of a radix sort on four bits: count the digits, scan the counts, sort each tile and scatter it. */
#include "bench.h"

enum { GROUP = 128, DIGITS = 16, SHIFT = 8 };

static int n, tiles;
static uint32_t *want;
static Buffer d_keys, d_offsets, d_sorted;

void setup(void) {
    n = pick(500000, 3000, 10000000);
    tiles = groups(n, GROUP);
    uint32_t *keys = NEW(uint32_t, n);
    want = NEW(uint32_t, n);
    for (int i = 0; i < n; i++) keys[i] = random_u32();
    for (uint32_t digit = 0, next = 0; digit < DIGITS; digit++)
        for (int i = 0; i < n; i++)
            if ((keys[i] >> SHIFT) % DIGITS == digit) want[next++] = keys[i];
    d_keys = input(keys, n * sizeof *keys);
    d_offsets = output(DIGITS * tiles * sizeof(uint32_t));
    d_sorted = output(n * sizeof *keys);
}

void run(void) {
    LAUNCH("count_digits", D1(n), D1(GROUP), MEM(d_keys), MEM(d_offsets), INT(n), INT(SHIFT));
    LAUNCH("scan_counts", D1(GROUP), D1(GROUP), MEM(d_offsets), INT(DIGITS * tiles));
    LAUNCH("scatter_keys", D1(n), D1(GROUP), MEM(d_keys), MEM(d_offsets), MEM(d_sorted), INT(n), INT(SHIFT));
}

void check(void) { expect_ints(d_sorted, want, n); }
