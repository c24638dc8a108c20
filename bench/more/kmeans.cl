__kernel void assign(__global const float *points, __global const float *centres, __global int *nearest, int n,
                     int centre_count, int features) {
    const uint i = get_global_id(0);
    if (i >= n) return;
    float best = INFINITY;
    int winner = 0;
    for (int c = 0; c < centre_count; c++) {
        float distance = 0.0f;
        for (int f = 0; f < features; f++) {
            const float difference = points[f * n + i] - centres[c * features + f];
            distance += difference * difference;
        }
        if (distance < best) {
            best = distance;
            winner = c;
        }
    }
    nearest[i] = winner;
}
