/* Programs from the SPIR-V modules that a test has compiled. */
#include "check.h"

/* The size is 0 if there is no such file. */
static inline const char *file_contents(const char *path, size_t *size) {
    static char bytes[4 << 20];
    FILE *file = fopen(path, "rb");
    *size = file ? fread(bytes, 1, sizeof bytes, file) : 0;
    if (file) fclose(file);
    return bytes;
}

static inline cl_program from_module(const char *path) {
    size_t size;
    const char *bytes = file_contents(path, &size);
    return MADE(clCreateProgramWithIL(context, bytes, size, &status));
}

/* checks.spv if the current folder has it, and else checks.cl. */
static inline cl_program built_checks(void) {
    cl_program program = access("checks.spv", R_OK) == 0 ? from_module("checks.spv") : from_source("#include \"checks.cl\"");
    OK(clBuildProgram(program, 0, NULL, "-cl-std=CL3.0", NULL, NULL));
    printf("%s", TEXT(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG));
    return program;
}
