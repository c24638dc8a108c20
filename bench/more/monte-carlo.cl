/* Xorshift, giving a number in (0, 1]. */
static float next_uniform(uint *state) {
    *state ^= *state << 13;
    *state ^= *state >> 17;
    *state ^= *state << 5;
    return ((*state >> 8) + 1) * (1.0f / 16777216.0f);
}

__kernel void simulate(__global const uint *seeds, __global float *payoffs, uint paths, int steps, float drift,
                       float volatility, float strike) {
    const size_t path = get_global_id(0);
    if (path >= paths) return;
    uint state = seeds[path];
    float price = 1.0f, sum = 0.0f;
    for (int i = 0; i < steps; i++) {
        const float radius = sqrt(-2.0f * log(next_uniform(&state)));
        const float normal = radius * sin(6.2831853f * next_uniform(&state));
        price *= exp(drift + volatility * normal);
        sum += price;
    }
    payoffs[path] = fmax(sum / steps - strike, 0.0f);
}
