/* The assignment step of k-means: each point finds its nearest centre. Points are stored feature by feature. */
#include "bench.h"

enum { FEATURES = 18, CENTRES = 24 };

static int n, *want;
static Buffer d_points, d_centres, d_nearest;

/* Whole coordinates make each distance exact, so fused multiply-add cannot change the winner. */
static float *random_coordinates(int count) {
    float *values = NEW(float, count);
    for (int i = 0; i < count; i++) values[i] = random_u32() % 256;
    return values;
}

void setup(void) {
    n = pick(200000, 700, 6000000);
    const float *points = random_coordinates(FEATURES * n), *centres = random_coordinates(FEATURES * CENTRES);
    want = NEW(int, n);
    for (int i = 0; i < n; i++) {
        float best = INFINITY;
        for (int c = 0; c < CENTRES; c++) {
            float distance = 0;
            for (int f = 0; f < FEATURES; f++) distance += powf(points[f * n + i] - centres[c * FEATURES + f], 2);
            if (distance < best) best = distance, want[i] = c;
        }
    }
    d_points = input(points, n * sizeof(float[FEATURES]));
    d_centres = input(centres, CENTRES * sizeof(float[FEATURES]));
    d_nearest = output(n * sizeof(int));
}

void run(void) {
    LAUNCH("assign", D1(n), D1(192), MEM(d_points), MEM(d_centres), MEM(d_nearest), INT(n), INT(CENTRES),
           INT(FEATURES));
}

void check(void) { expect_ints(d_nearest, want, n); }
