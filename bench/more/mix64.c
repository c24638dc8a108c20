/* Rounds of 64-bit multiplications, shifts and rotations, then a high product that picks a bucket. */
#include "bench.h"

enum { ROUNDS = 8, BUCKETS = 1000003 };

static int n;
static uint64_t *want_hashes;
static uint32_t *want_buckets;
static Buffer d_keys, d_hashes, d_buckets;

static uint64_t mix(uint64_t key) {
    uint64_t hash = 0;
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t z = key += 0x9e3779b97f4a7c15u;
        z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9u;
        z = (z ^ z >> 27) * 0x94d049bb133111ebu;
        hash = (hash << 23 | hash >> 41) + (z ^ z >> 31);
    }
    return hash;
}

void setup(void) {
    n = pick(1000000, 3000, 60000000);
    uint64_t *keys = NEW(uint64_t, n);
    want_hashes = NEW(uint64_t, n);
    want_buckets = NEW(uint32_t, n);
    for (int i = 0; i < n; i++) {
        keys[i] = (uint64_t)random_u32() << 32 | i;
        want_hashes[i] = mix(keys[i]);
        want_buckets[i] = (unsigned __int128)want_hashes[i] * BUCKETS >> 64;
    }
    d_keys = input(keys, n * sizeof *keys);
    d_hashes = output(n * sizeof *want_hashes);
    d_buckets = output(n * sizeof *want_buckets);
}

void run(void) {
    LAUNCH("mix_keys", D1(n), D1(256), MEM(d_keys), MEM(d_hashes), MEM(d_buckets), INT(n), INT(ROUNDS), INT(BUCKETS));
}

void check(void) {
    expect_ints(d_hashes, want_hashes, 2 * n);
    expect_ints(d_buckets, want_buckets, n);
}
