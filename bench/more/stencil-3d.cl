#define AT(x, y, z) (((size_t)(z) * ny + (y)) * nx + (x))

__kernel void smooth(__global const float *in, __global float *out, int nx, int ny, int nz) {
    const int x = get_global_id(0);
    const int y = get_global_id(1);
    const int z = get_global_id(2);
    if (x >= nx || y >= ny || z >= nz) return;
    const float around = in[AT(max(x - 1, 0), y, z)] + in[AT(min(x + 1, nx - 1), y, z)] +
                         in[AT(x, max(y - 1, 0), z)] + in[AT(x, min(y + 1, ny - 1), z)] +
                         in[AT(x, y, max(z - 1, 0))] + in[AT(x, y, min(z + 1, nz - 1))];
    out[AT(x, y, z)] = 0.4f * in[AT(x, y, z)] + 0.1f * around;
}
