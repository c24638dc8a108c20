/* Paths of an Asian option, with a generator for each thread and normal numbers from a logarithm and a sine. */
#include "bench.h"

enum { STEPS = 50 };

static const float drift = 0.0006f, volatility = 0.03f, strike = 0.95f;
static int paths;
static float *want;
static Buffer d_seeds, d_payoffs;

static double uniform(uint32_t *state) {
    *state ^= *state << 13;
    *state ^= *state >> 17;
    *state ^= *state << 5;
    return ((*state >> 8) + 1) * 0x1p-24;
}

static double payoff(uint32_t state) {
    double price = 1, sum = 0;
    for (int step = 0; step < STEPS; step++) {
        const double radius = sqrt(-2 * log(uniform(&state)));
        sum += price *= exp(drift + volatility * radius * sin(2 * acos(-1) * uniform(&state)));
    }
    return fmax(sum / STEPS - strike, 0);
}

void setup(void) {
    paths = pick(60000, 300, 4000000);
    uint32_t *seeds = NEW(uint32_t, paths);
    want = NEW(float, paths);
    for (int i = 0; i < paths; i++) want[i] = payoff(seeds[i] = random_u32() | 1);
    d_seeds = input(seeds, paths * sizeof *seeds);
    d_payoffs = output(paths * sizeof(float));
}

void run(void) {
    LAUNCH("simulate", D1(paths), D1(128), MEM(d_seeds), MEM(d_payoffs), INT(paths), INT(STEPS), FLOAT(drift),
           FLOAT(volatility), FLOAT(strike));
}

/* The price gathers the error of one exponential a step, and each may be 3 ulp out. */
void check(void) { expect_floats(d_payoffs, want, paths, 1e-5, 1e-5); }
