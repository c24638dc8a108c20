/* A batch of 512-point complex FFTs, each by one group in local memory. */
#include "bench.h"

#include <complex.h>

enum { POINTS = 512 };

static int batch;
static float *want;
static double complex roots[POINTS / 2];
static Buffer d_signals, d_spectra;

static void transform(const float *in, double complex *out, int n) {
    const int stride = POINTS / n;
    if (n == 1) {
        *out = in[0] + in[1] * I;
        return;
    }
    transform(in, out, n / 2);
    transform(in + 2 * stride, out + n / 2, n / 2);
    for (int k = 0; k < n / 2; k++) {
        const double complex odd = roots[k * stride] * out[k + n / 2];
        out[k + n / 2] = out[k] - odd;
        out[k] += odd;
    }
}

void setup(void) {
    batch = pick(1000, 5, 100000);
    const int floats = 2 * POINTS * batch;
    for (int k = 0; k < POINTS / 2; k++) roots[k] = cexp(-2 * acos(-1) * I * k / POINTS);
    const float *signals = random_floats(floats, -1, 1);
    want = NEW(float, floats);
    for (int start = 0; start < floats; start += 2 * POINTS) {
        double complex spectrum[POINTS];
        transform(signals + start, spectrum, POINTS);
        for (int k = 0; k < POINTS; k++) {
            want[start + 2 * k] = creal(spectrum[k]);
            want[start + 2 * k + 1] = cimag(spectrum[k]);
        }
    }
    d_signals = input(signals, floats * sizeof(float));
    d_spectra = output(floats * sizeof(float));
}

void run(void) { LAUNCH("fft", D1(batch * POINTS / 2), D1(POINTS / 2), MEM(d_signals), MEM(d_spectra)); }

void check(void) { expect_floats(d_spectra, want, 2 * POINTS * batch, 5e-5, 1e-6); }
