/* Particles in an array of structs of float4, pulled to the origin and updated in place, one launch a step. */
#include "bench.h"

enum { STEPS = 4, FLOATS = 8 };

static const float dt = 0.05f;
static int n;
static float *want;
static Buffer d_particles;

static void advance(float *position, float *velocity) {
    double squared = 0.5;
    for (int axis = 0; axis < 3; axis++) squared += position[axis] * position[axis];
    for (int axis = 0; axis < 3; axis++) {
        velocity[axis] = velocity[axis] * (1 - velocity[3] * dt) - position[axis] * dt / (squared * sqrt(squared));
        position[axis] += velocity[axis] * dt;
    }
    position[3] = position[3] < dt ? 1 : position[3] - dt;
}

void setup(void) {
    n = pick(600000, 1500, 20000000);
    const size_t bytes = n * sizeof(float[FLOATS]);
    const float *particles = random_floats(FLOATS * n, -1, 1);
    want = memcpy(allocate(bytes), particles, bytes);
    for (int i = 0; i < n; i++)
        for (int step = 0; step < STEPS; step++) advance(want + FLOATS * i, want + FLOATS * i + 4);
    d_particles = inout(particles, bytes);
}

void run(void) {
    for (int step = 0; step < STEPS; step++) LAUNCH("advance", D1(n), D1(256), MEM(d_particles), INT(n), FLOAT(dt));
}

void check(void) { expect_floats(d_particles, want, FLOATS * n, 2e-6, 0); }
