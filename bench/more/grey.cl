__kernel void to_grey(__global const uchar *rgb, __global uchar *grey, uint width, uint height) {
    const uint x = get_global_id(0);
    const uint y = get_global_id(1);
    if (x >= width || y >= height) return;
    const uint i = y * width + x;
    const uchar r = rgb[3 * i], g = rgb[3 * i + 1], b = rgb[3 * i + 2];
    grey[i] = (uchar)(0.299f * r + 0.587f * g + 0.114f * b + 0.5f);
}
