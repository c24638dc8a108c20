/* With RECORD, stores each kind of program binary in the current folder. Without, uses those that lie there. */
#include "check.h"

static cl_program linked(cl_program first, cl_program second, const char *options) {
    cl_program parts[] = {first, second};
    return MADE(clLinkProgram(context, 0, NULL, options, second ? 2 : 1, parts, NULL, NULL, &status));
}

#ifdef RECORD
static cl_program compiled(const char *source) {
    cl_program program = from_source(source);
    OK(clCompileProgram(program, 0, NULL, "", 0, NULL, NULL, NULL, NULL));
    return program;
}

static void store(cl_program program, const char *name) {
    size_t size = INFO(size_t, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
    unsigned char *bytes = malloc(size);
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, NULL));
    EQUAL(fwrite(bytes, 1, size, fopen(name, "wb")), size);
}

static void test(void) {
    cl_program library = linked(compiled("int root(int n) { return sqrt((float)n); }"), NULL, "-create-library");
    cl_program object = compiled("int root(int); kernel void k(global int *out, local int *tile, read_only image2d_t in) {"
                                 "  tile[get_local_id(0)] = root(49) + get_global_id(0) + read_imagei(in, (int2)0).x;"
                                 "  barrier(CLK_LOCAL_MEM_FENCE); out[get_local_id(0)] = tile[3 - get_local_id(0)]; }");
    store(library, "library.bin");
    store(object, "object.bin");
    store(linked(object, library, ""), "executable.bin");
}
#else
static cl_program loaded(const char *name) {
    static unsigned char bytes[1 << 20];
    size_t size = fread(bytes, 1, sizeof bytes, fopen(name, "rb"));
    return MADE(clCreateProgramWithBinary(context, 1, &device, &size, &(const unsigned char *){bytes}, NULL, &status));
}

static void try_program(cl_program program) {
    cl_kernel kernel = kernel_of(program, "k");
    cl_mem out = zeroed_buffer(16);
    cl_image_format format = {CL_R, CL_SIGNED_INT32};
    set_object(kernel, 0, out);
    OK(clSetKernelArg(kernel, 1, 16, NULL));
    set_object(kernel, 2, MADE(clCreateImage2D(context, CL_MEM_COPY_HOST_PTR, &format, 1, 1, 0, &(int){20}, &status)));
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, SIZES(100), SIZES(4), SIZES(4), NO_EVENTS));
    EQUAL(int_at(out, 0), 130);
}

static void test(void) {
    cl_program executable = loaded("executable.bin");
    OK(clBuildProgram(executable, 0, NULL, "", NULL, NULL));
    try_program(executable);
    try_program(linked(loaded("object.bin"), loaded("library.bin"), ""));
}
#endif
