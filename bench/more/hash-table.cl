#define EMPTY 0u
#define ABSENT 0xffffffffu

typedef struct {
    uint key, value;
} Entry;

static uint hash(uint key) {
    key = (key ^ (key >> 16)) * 0x85ebca6bu;
    key = (key ^ (key >> 13)) * 0xc2b2ae35u;
    return key ^ (key >> 16);
}

__kernel void insert(__global Entry *table, __global const uint *keys, uint n, uint mask) {
    const uint i = get_global_id(0);
    if (i >= n) return;
    const uint key = keys[i];
    for (uint slot = hash(key) & mask;; slot = (slot + 1) & mask) {
        const uint owner = atomic_cmpxchg(&table[slot].key, EMPTY, key);
        if (owner == EMPTY || owner == key) {
            table[slot].value = i;
            return;
        }
    }
}

__kernel void look_up(__global const Entry *table, __global const uint *keys, __global uint *found, uint n, uint mask) {
    const uint i = get_global_id(0);
    if (i >= n) return;
    const uint key = keys[i];
    uint slot = hash(key) & mask;
    while (table[slot].key != key && table[slot].key != EMPTY) slot = (slot + 1) & mask;
    found[i] = table[slot].key == key ? table[slot].value : ABSENT;
}
