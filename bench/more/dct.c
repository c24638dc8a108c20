/* The 8 x 8 discrete cosine transform of an image, one tile a thread, in private arrays. */
#include "bench.h"

static int width, height;
static float basis[8][8], *want;
static Buffer d_basis, d_image, d_coefficients;

static void transform_tile(const float *in, float *out) {
    double rows[8][8] = {{0}};
    for (int y = 0; y < 8; y++)
        for (int u = 0; u < 8; u++)
            for (int x = 0; x < 8; x++) rows[y][u] += (double)basis[u][x] * in[y * width + x];
    for (int v = 0; v < 8; v++)
        for (int u = 0; u < 8; u++) {
            double sum = 0;
            for (int y = 0; y < 8; y++) sum += basis[v][y] * rows[y][u];
            out[v * width + u] = sum;
        }
}

void setup(void) {
    width = 8 * pick(250, 19, 1500);
    height = 8 * pick(190, 5, 1100);
    for (int u = 0; u < 8; u++)
        for (int x = 0; x < 8; x++) basis[u][x] = sqrt(u ? 0.25 : 0.125) * cos((2 * x + 1) * u * acos(-1) / 16);
    const float *image = random_floats(width * height, -128, 128);
    want = NEW(float, width * height);
    for (int y = 0; y < height; y += 8)
        for (int x = 0; x < width; x += 8) transform_tile(image + y * width + x, want + y * width + x);
    d_basis = constant("basis", basis, sizeof basis);
    d_image = input(image, width * height * sizeof(float));
    d_coefficients = output(width * height * sizeof(float));
}

void run(void) {
    LAUNCH("dct", D2(width / 8, height / 8), D2(16, 4), MEM(d_image), MEM(d_coefficients), CONSTANT(d_basis),
           INT(width), INT(height));
}

void check(void) { expect_floats(d_coefficients, want, width * height, 2e-4, 1e-6); }
