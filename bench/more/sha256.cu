#include "cuda.cuh"

#define ROR(x, by) ((x) >> (by) | (x) << (32 - (by)))

__constant__ unsigned constants[64 + 8];

/* `constants` holds the 64 round constants, then the initial state. */
__global__ void compress(const unsigned *blocks, unsigned *digests, unsigned n) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    unsigned w[64];
    for (int t = 0; t < 16; t++) w[t] = blocks[16 * i + t];
#pragma unroll
    for (int t = 16; t < 64; t++) {
        const unsigned s0 = ROR(w[t - 15], 7) ^ ROR(w[t - 15], 18) ^ (w[t - 15] >> 3);
        const unsigned s1 = ROR(w[t - 2], 17) ^ ROR(w[t - 2], 19) ^ (w[t - 2] >> 10);
        w[t] = w[t - 16] + s0 + w[t - 7] + s1;
    }
    unsigned a = constants[64], b = constants[65], c = constants[66], d = constants[67];
    unsigned e = constants[68], f = constants[69], g = constants[70], h = constants[71];
#pragma unroll
    for (int t = 0; t < 64; t++) {
        const unsigned t1 = h + (ROR(e, 6) ^ ROR(e, 11) ^ ROR(e, 25)) + ((e & f) ^ (~e & g)) + constants[t] + w[t];
        const unsigned t2 = (ROR(a, 2) ^ ROR(a, 13) ^ ROR(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
        h = g, g = f, f = e, e = d + t1;
        d = c, c = b, b = a, a = t1 + t2;
    }
    const unsigned state[8] = {a, b, c, d, e, f, g, h};
    for (int j = 0; j < 8; j++) digests[8 * i + j] = constants[64 + j] + state[j];
}

EXPORTS(EXPORT(compress), EXPORT(constants))
