__kernel void mix_keys(__global const ulong *keys, __global ulong *hashes, __global uint *buckets, uint n, int rounds,
                       uint bucket_count) {
    const size_t i = get_global_id(0);
    if (i >= n) return;
    ulong state = keys[i], hash = 0;
    for (int r = 0; r < rounds; r++) {
        ulong z = state += 0x9e3779b97f4a7c15ul;
        z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9ul;
        z = (z ^ (z >> 27)) * 0x94d049bb133111ebul;
        hash = (hash << 23 | hash >> 41) + (z ^ (z >> 31));
    }
    hashes[i] = hash;
    buckets[i] = mul_hi(hash, (ulong)bucket_count);
}
