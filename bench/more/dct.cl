__kernel void dct(__global const float *image, __global float *out, __constant float *basis, int width, int height) {
    const int tile_x = get_global_id(0);
    const int tile_y = get_global_id(1);
    if (8 * tile_x >= width || 8 * tile_y >= height) return;
    const int corner = 8 * (tile_y * width + tile_x);

    float rows[8][8];
    for (int y = 0; y < 8; y++) {
        float pixels[8];
        for (int x = 0; x < 8; x++) pixels[x] = image[corner + y * width + x];
        for (int u = 0; u < 8; u++) {
            float sum = 0.0f;
            for (int x = 0; x < 8; x++) sum += basis[8 * u + x] * pixels[x];
            rows[y][u] = sum;
        }
    }
    for (int v = 0; v < 8; v++)
        for (int u = 0; u < 8; u++) {
            float sum = 0.0f;
            for (int y = 0; y < 8; y++) sum += basis[8 * v + y] * rows[y][u];
            out[corner + v * width + u] = sum;
        }
}
