/* An open-addressing hash table: insert with compare-exchange, then look up keys of which half are absent. */
#include "bench.h"

static int n, slots;
static uint32_t *want;
static Buffer d_keys, d_table, d_queries, d_found;

/* Distinct for each index, and never 0, which marks an empty slot. */
static uint32_t key_of(uint32_t index) { return (index + 1) * 2654435761u; }

void setup(void) {
    n = pick(300000, 2500, 20000000);
    slots = pick(1 << 19, 1 << 12, 1 << 25);
    uint32_t *keys = NEW(uint32_t, n), *queries = NEW(uint32_t, n);
    want = NEW(uint32_t, n);
    for (int i = 0; i < n; i++) {
        const int index = random_u32() % (2 * n);
        keys[i] = key_of(i);
        queries[i] = key_of(index);
        want[i] = index < n ? index : -1;
    }
    d_keys = input(keys, n * sizeof *keys);
    d_queries = input(queries, n * sizeof *queries);
    d_table = inout(NEW(uint32_t, 2 * slots), slots * sizeof(uint32_t[2]));
    d_found = output(n * sizeof *want);
}

void run(void) {
    LAUNCH("insert", D1(n), D1(128), MEM(d_table), MEM(d_keys), INT(n), INT(slots - 1));
    LAUNCH("look_up", D1(n), D1(128), MEM(d_table), MEM(d_queries), MEM(d_found), INT(n), INT(slots - 1));
}

void check(void) { expect_ints(d_found, want, n); }
