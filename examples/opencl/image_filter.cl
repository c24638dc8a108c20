/* Reads past the picture's edge repeat the edge, so the kernel needs no bounds test. */
constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

/* Sobel's filter: how steeply the brightness changes at each pixel. */
kernel void find_edges(read_only image2d_t picture, write_only image2d_t edges) {
    int2 here = (int2)(get_global_id(0), get_global_id(1));
    float2 slope = 0;
    for (int dy = -1; dy <= 1; dy++) {
        for (int dx = -1; dx <= 1; dx++) {
            float brightness = read_imagef(picture, nearest, here + (int2)(dx, dy)).x;
            slope += brightness * (float2)(dx * (2 - dy * dy), dy * (2 - dx * dx));
        }
    }
    write_imagef(edges, here, (float4)(length(slope) / 4));
}
