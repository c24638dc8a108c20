#include "cuda.cuh"

__global__ void mix_keys(const uint64_t *keys, uint64_t *hashes, unsigned *buckets, unsigned n, int rounds,
                         unsigned bucket_count) {
    const size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    uint64_t state = keys[i], hash = 0;
    for (int r = 0; r < rounds; r++) {
        uint64_t z = state += 0x9e3779b97f4a7c15ul;
        z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9ul;
        z = (z ^ (z >> 27)) * 0x94d049bb133111ebul;
        hash = (hash << 23 | hash >> 41) + (z ^ (z >> 31));
    }
    hashes[i] = hash;
    buckets[i] = __umul64hi(hash, (uint64_t)bucket_count);
}

EXPORTS(EXPORT(mix_keys))
