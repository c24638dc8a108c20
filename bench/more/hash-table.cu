#include "cuda.cuh"

#define EMPTY 0u
#define ABSENT 0xffffffffu

struct Entry {
    unsigned key, value;
};

__device__ unsigned hash(unsigned key) {
    key = (key ^ (key >> 16)) * 0x85ebca6bu;
    key = (key ^ (key >> 13)) * 0xc2b2ae35u;
    return key ^ (key >> 16);
}

__global__ void insert(Entry *table, const unsigned *keys, unsigned n, unsigned mask) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    const unsigned key = keys[i];
    for (unsigned slot = hash(key) & mask;; slot = (slot + 1) & mask) {
        const unsigned owner = atomicCAS(&table[slot].key, EMPTY, key);
        if (owner == EMPTY || owner == key) {
            table[slot].value = i;
            return;
        }
    }
}

__global__ void look_up(const Entry *table, const unsigned *keys, unsigned *found, unsigned n, unsigned mask) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    const unsigned key = keys[i];
    unsigned slot = hash(key) & mask;
    while (table[slot].key != key && table[slot].key != EMPTY) slot = (slot + 1) & mask;
    found[i] = table[slot].key == key ? table[slot].value : ABSENT;
}

EXPORTS(EXPORT(insert), EXPORT(look_up))
