/* An image of packed RGB bytes to grey bytes. */
#include "bench.h"

static int width, height;
static uint8_t *rgb;
static Buffer d_rgb, d_grey;

void setup(void) {
    width = pick(4100, 101, 20000);
    height = pick(2700, 37, 15000);
    rgb = NEW(uint8_t, 3 * width * height);
    for (int i = 0; i < 3 * width * height; i++) rgb[i] = random_u32();
    d_rgb = input(rgb, 3 * width * height);
    d_grey = output(width * height);
}

void run(void) { LAUNCH("to_grey", D2(width, height), D2(16, 16), MEM(d_rgb), MEM(d_grey), INT(width), INT(height)); }

/* Only an exact tie may round either way. */
void check(void) {
    uint8_t *got = NEW(uint8_t, width * height);
    download(got, d_grey, width * height);
    for (int i = 0; i < width * height; i++) {
        const int thousandths = 299 * rgb[3 * i] + 587 * rgb[3 * i + 1] + 114 * rgb[3 * i + 2];
        if (abs(1000 * got[i] - thousandths) > 500) wrong("pixel %d is %d, not %.3f", i, got[i], thousandths / 1000.0);
    }
    free(got);
}
