/* Finds the edges in a picture of a disc and a box, through images and a sampler, and prints them.
 *
 *     warploom run examples/opencl/image_filter.c -lOpenCL
 */
#include "common.h"

enum { WIDTH = 64, HEIGHT = 18 };

static unsigned char picture[HEIGHT][WIDTH], edges[HEIGHT][WIDTH];

static void draw(void) {
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            int dx = x - 17, dy = 2 * y - 17; /* A character is twice as high as it is wide. */
            if (dx * dx + dy * dy < 190) picture[y][x] = 255;
            if (x >= 38 && x < 60 && y >= 4 && y < 14) picture[y][x] = 128;
        }
    }
}

static cl_mem grey_image(cl_context context, cl_mem_flags flags, void *pixels) {
    cl_image_format format = {CL_R, CL_UNORM_INT8};
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = WIDTH, .image_height = HEIGHT};
    cl_int status;
    cl_mem image = clCreateImage(context, flags, &format, &shape, pixels, &status);
    CHECK(status);
    return image;
}

int main(void) {
    draw();

    cl_context context;
    cl_command_queue queue;
    open_first_gpu(&context, &queue);
    cl_kernel kernel = build_kernel(context, "image_filter.cl", "find_edges");
    cl_mem input = grey_image(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, picture);
    cl_mem output = grey_image(context, CL_MEM_WRITE_ONLY, NULL);

    CHECK(clSetKernelArg(kernel, 0, sizeof input, &input));
    CHECK(clSetKernelArg(kernel, 1, sizeof output, &output));
    size_t origin[3] = {0, 0, 0}, size[3] = {WIDTH, HEIGHT, 1};
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, size, NULL, 0, NULL, NULL));
    CHECK(clEnqueueReadImage(queue, output, CL_TRUE, origin, size, 0, 0, edges, 0, NULL, NULL));

    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) putchar(".:+#"[(edges[y][x] + 40) / 85]);
        putchar('\n');
    }

    clReleaseMemObject(input);
    clReleaseMemObject(output);
    clReleaseKernel(kernel);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return EXIT_SUCCESS;
}
