/* Draws the Mandelbrot set in white, on a ground that is the bluer the longer a point takes to escape. */
kernel void draw(write_only image2d_t texture) {
    int2 pixel = (int2)(get_global_id(0), get_global_id(1));
    float2 place = (convert_float2(pixel) + 0.5f) / convert_float2(get_image_dim(texture));
    float2 c = place * (float2)(3.0f, 2.25f) - (float2)(2.25f, 1.125f), z = 0;
    int steps = 0;
    for (; steps < 64 && dot(z, z) < 4; steps++) z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
    write_imagef(texture, pixel, steps == 64 ? (float4)1 : (float4)(0, 0, steps / 16.0f, 1));
}
