/* Four steps of a seven-point stencil in groups of 8 x 8 x 4, with neighbours clamped at the faces. */
#include "bench.h"

enum { STEPS = 4 };

static int nx, ny, nz;
static float *want;
static Buffer d_start, d_grid[2];

static void smooth(const float *in, float *out) {
    const int plane = nx * ny;
    for (int i = 0; i < plane * nz; i++) {
        const int x = i % nx, y = i / nx % ny, z = i / plane;
        out[i] = 0.4f * in[i] + 0.1f * (in[i - (x > 0)] + in[i + (x < nx - 1)] + in[i - nx * (y > 0)] +
                                        in[i + nx * (y < ny - 1)] + in[i - plane * (z > 0)] +
                                        in[i + plane * (z < nz - 1)]);
    }
}

void setup(void) {
    nx = pick(140, 20, 500);
    ny = pick(125, 13, 450);
    nz = pick(90, 10, 400);
    const size_t bytes = nx * ny * nz * sizeof(float);
    want = random_floats(nx * ny * nz, 0, 100);
    d_start = input(want, bytes);
    d_grid[0] = output(bytes);
    d_grid[1] = output(bytes);
    float *before = allocate(bytes);
    for (int step = 0; step < STEPS; step++) smooth(memcpy(before, want, bytes), want);
}

void run(void) {
    for (int step = 0; step < STEPS; step++)
        LAUNCH("smooth", D3(nx, ny, nz), D3(8, 8, 4), MEM(step ? d_grid[(step - 1) % 2] : d_start),
               MEM(d_grid[step % 2]), INT(nx), INT(ny), INT(nz));
}

void check(void) { expect_floats(d_grid[(STEPS - 1) % 2], want, nx * ny * nz, 1e-4, 0); }
