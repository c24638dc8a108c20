/* SHA-256's compression of one 64-byte block a thread: 32-bit rotations, a private schedule, constant memory. */
#include "bench.h"

enum { ROUNDS = 64, BLOCK = 16, STATE = 8 };

static int n;
static uint32_t constants[ROUNDS + STATE], *want; /* The round constants, then the initial state. */
static Buffer d_constants, d_blocks, d_digests;

static uint32_t fraction(double x) { return (x - floor(x)) * 0x1p32; }

static void fill_constants(void) {
    for (int candidate = 2, primes = 0; primes < ROUNDS; candidate++) {
        int divisor = 2;
        while (candidate % divisor) divisor++;
        if (divisor < candidate) continue;
        if (primes < STATE) constants[ROUNDS + primes] = fraction(sqrt(candidate));
        constants[primes++] = fraction(cbrt(candidate));
    }
}

static uint32_t ror(uint32_t x, int by) { return x >> by | x << (32 - by); }

static void compress(const uint32_t *block, uint32_t *digest) {
    uint32_t w[ROUNDS], s[STATE];
    memcpy(w, block, sizeof(uint32_t[BLOCK]));
    memcpy(s, constants + ROUNDS, sizeof s);
    for (int t = BLOCK; t < ROUNDS; t++)
        w[t] = w[t - 16] + (ror(w[t - 15], 7) ^ ror(w[t - 15], 18) ^ w[t - 15] >> 3) + w[t - 7] +
               (ror(w[t - 2], 17) ^ ror(w[t - 2], 19) ^ w[t - 2] >> 10);
    for (int t = 0; t < ROUNDS; t++) {
        const uint32_t choice = (s[4] & s[5]) | (~s[4] & s[6]), majority = (s[0] & s[1]) | (s[2] & (s[0] | s[1]));
        const uint32_t sum = s[7] + (ror(s[4], 6) ^ ror(s[4], 11) ^ ror(s[4], 25)) + choice + constants[t] + w[t];
        for (int j = STATE - 1; j > 0; j--) s[j] = s[j - 1];
        s[4] += sum;
        s[0] = sum + (ror(s[1], 2) ^ ror(s[1], 13) ^ ror(s[1], 22)) + majority;
    }
    for (int j = 0; j < STATE; j++) digest[j] = constants[ROUNDS + j] + s[j];
}

void setup(void) {
    n = pick(150000, 500, 10000000);
    fill_constants();
    uint32_t *blocks = NEW(uint32_t, BLOCK * n);
    want = NEW(uint32_t, STATE * n);
    for (int i = 0; i < BLOCK * n; i++) blocks[i] = random_u32();
    for (int i = 0; i < n; i++) compress(blocks + BLOCK * i, want + STATE * i);
    d_constants = constant("constants", constants, sizeof constants);
    d_blocks = input(blocks, n * sizeof(uint32_t[BLOCK]));
    d_digests = output(n * sizeof(uint32_t[STATE]));
}

void run(void) { LAUNCH("compress", D1(n), D1(64), MEM(d_blocks), MEM(d_digests), CONSTANT(d_constants), INT(n)); }

void check(void) { expect_ints(d_digests, want, STATE * n); }
