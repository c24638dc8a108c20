/* A padded 3 x 3 convolution layer with ReLU: a grid-stride loop whose flat index is taken apart by division. */
#include "bench.h"

enum { TAPS = 3, GROUP = 512 };

static int batch, channels, filters, side, outputs;
static float *images, *weights, *biases, *want;
static Buffer d_images, d_weights, d_biases, d_out;

static float activation(int image, int filter, int y, int x) {
    double sum = biases[filter];
    for (int c = 0; c < channels; c++)
        for (int tap = 0; tap < TAPS * TAPS; tap++) {
            const int row = y + tap / TAPS - TAPS / 2, column = x + tap % TAPS - TAPS / 2;
            if (row < 0 || row >= side || column < 0 || column >= side) continue;
            sum += images[((image * channels + c) * side + row) * side + column] *
                   weights[(filter * channels + c) * TAPS * TAPS + tap];
        }
    return fmax(sum, 0);
}

void setup(void) {
    batch = pick(2, 2, 64);
    channels = pick(16, 3, 32);
    filters = pick(24, 5, 48);
    side = pick(56, 14, 56);
    outputs = batch * filters * side * side;
    const int pixels = batch * channels * side * side, weight_count = filters * channels * TAPS * TAPS;
    images = random_floats(pixels, -1, 1);
    weights = random_floats(weight_count, -0.5f, 0.5f);
    biases = random_floats(filters, -1, 1);
    want = NEW(float, outputs);
    for (int i = 0; i < outputs; i++)
        want[i] = activation(i / side / side / filters, i / side / side % filters, i / side % side, i % side);
    d_images = input(images, pixels * sizeof(float));
    d_weights = input(weights, weight_count * sizeof(float));
    d_biases = input(biases, filters * sizeof(float));
    d_out = output(outputs * sizeof(float));
}

void run(void) {
    LAUNCH("convolve_layer", D1(pick(64, 2, 2048) * GROUP), D1(GROUP), MEM(d_images), MEM(d_weights), MEM(d_biases),
           MEM(d_out), INT(outputs), INT(channels), INT(filters), INT(side), INT(TAPS));
}

void check(void) { expect_floats(d_out, want, outputs, 2e-5, 2e-6); }
