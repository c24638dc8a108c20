/* What an OpenCL kernel has and a CUDA kernel lacks. It prints `kernels.out` on any device. */
#include "../opencl_api/check.h"

static const char SOURCE[] =
    "constant int primes[4] = {2, 3, 5, 7};\n"
    "int place(int depth) { return depth < 2 ? get_global_id(1) + get_num_groups(2) : place(depth - 1) ^ place(depth - 2) ^ place(0); }\n"
    "kernel void tall(global int *out, int depth) {\n"
    "    out[(get_global_id(1) - 5) * 2 + get_group_id(2)] = place(depth) + get_num_groups(1);\n"
    "}\n"
    "kernel void spaces(global int *out, constant int *weights, local char *tags, local int4 *wide) {\n"
    "    local int mirror[33];\n"
    "    int me = get_local_id(0);\n"
    "    mirror[me] = me, tags[me] = 2 * me, wide[me] = (int4)(3 * me);\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    out[me] = mirror[32 - me] + tags[32 - me] + wide[32 - me].w + weights[me] + primes[me & 3];\n"
    "}\n";
static const char PRINTING[] =
    "kernel void show(int n) {\n"
    "    printf(\"plain\\n\");\n"
    "    printf(\"[%5d|%s|%c|%-6s|%%|%ld]\\n\", -n, \"text\", 'A' + n, n ? \"yes\" : \"no\", (long)n << 40);\n"
    "    printf(\"%v3hhu %v2hd %.1v4hlf %v16lu %.2f\\n\", (uchar3)(n, 200, 255), (short2)(-n, n), (float4)(n), (ulong16)(n), 0.25f);\n"
    "}\n";

static void a_range_may_exceed_a_grid(cl_program program) {
    enum { ROWS = 140000 };
    static int got[ROWS][2];
    cl_kernel tall = kernel_of(program, "tall");
    cl_mem out = zeroed_buffer(sizeof got);
    set_object(tall, 0, out);
    OK(clSetKernelArg(tall, 1, sizeof(int), &(int){4}));
    OK(clEnqueueNDRangeKernel(queue, tall, 3, SIZES(0, 5, 0), SIZES(1, ROWS, 2), SIZES(1, 1, 1), NO_EVENTS));
    OK(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof got, got, NO_EVENTS));
    for (int row = 0; row < ROWS; row++) HOLDS(got[row][0] == row + 7 + ROWS && got[row][1] == got[row][0]);
}

static void each_space_keeps_its_own(cl_program program) {
    int weights[33];
    scramble(weights, sizeof weights);
    for (int i = 0; i < 33; i++) weights[i] %= 1000;
    cl_kernel spaces = kernel_of(program, "spaces");
    cl_mem out = zeroed_buffer(sizeof weights);
    set_object(spaces, 0, out);
    set_object(spaces, 1, MADE(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof weights, weights, &status)));
    OK(clSetKernelArg(spaces, 2, 33, NULL));
    OK(clSetKernelArg(spaces, 3, 33 * sizeof(cl_int4), NULL));
    OK(clEnqueueNDRangeKernel(queue, spaces, 1, NULL, SIZES(33), SIZES(33), NO_EVENTS));
    for (int i = 0; i < 33; i++) EQUAL(int_at(out, i), 6 * (32 - i) + weights[i] + ((int[]){2, 3, 5, 7})[i & 3]);
}

static void test(void) {
    cl_program program = built(SOURCE, "");
    a_range_may_exceed_a_grid(program);
    each_space_keeps_its_own(program);
    cl_kernel show = kernel_of(built(PRINTING, ""), "show");
    for (int n = 0; n < 2; n++) {
        OK(clSetKernelArg(show, 0, sizeof n, &n));
        OK(clEnqueueTask(queue, show, NO_EVENTS));
    }
    OK(clFinish(queue));
}
