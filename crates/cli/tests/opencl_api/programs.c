/* Building, binaries, separate compilation, and queries about kernels. */
#include "check.h"

#define BUILD_INFO(type, program, name) INFO(type, clGetProgramBuildInfo, program, device, name)
#define LOG(program) TEXT(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG)

/* What the program's kernel `answer` writes. */
static cl_int answer_of(cl_program program) {
    cl_kernel kernel = kernel_of(program, "answer");
    cl_mem out = zeroed_buffer(4);
    set_object(kernel, 0, out);
    OK(clEnqueueTask(queue, kernel, NO_EVENTS));
    OK(clReleaseKernel(kernel));
    return int_at(out, 0);
}

static cl_program through_binary(cl_program program) {
    size_t size = INFO(size_t, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES), cut = size - 1;
    const unsigned char *bytes = malloc(size);
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, NULL));
    cl_int verdict;
    REFUSED(clCreateProgramWithBinary(context, 1, &device, &cut, &bytes, &verdict, &status), CL_INVALID_BINARY);
    EQUAL(verdict, CL_INVALID_BINARY);
    return MADE(clCreateProgramWithBinary(context, 1, &device, &size, &bytes, NULL, &status));
}

static void CL_CALLBACK note_status(cl_program program, void *seen) {
    *(cl_build_status *)seen = BUILD_INFO(cl_build_status, program, CL_PROGRAM_BUILD_STATUS);
}

static void a_failed_build_can_be_repeated(void) {
    const char *pieces[] = {"\xEF\xBB\xBFkernel void answer(global int *p) {\r\n", "  *p = VALUE; ignored", "}\0 junk"};
    cl_program program = MADE(clCreateProgramWithSource(context, 3, pieces, SIZES(0, 13, 7), &status));
    cl_build_status seen = CL_BUILD_NONE;
    EQUAL(clBuildProgram(program, 0, NULL, NULL, note_status, &seen), CL_BUILD_PROGRAM_FAILURE);
    EQUAL(seen, CL_BUILD_ERROR);
    HOLDS(strstr(LOG(program), ":2:") && strstr(LOG(program), "VALUE"));
    REFUSED(clCreateKernel(program, "answer", &status), CL_INVALID_PROGRAM_EXECUTABLE);
    EQUAL(clBuildProgram(program, 0, NULL, "-frobnicate", NULL, NULL), CL_INVALID_BUILD_OPTIONS);
    HOLDS(strstr(LOG(program), "-frobnicate"));

    OK(clBuildProgram(program, 1, &device, "-DVALUE=3", note_status, &seen));
    EQUAL(seen, CL_BUILD_SUCCESS);
    EQUAL(answer_of(program), 3);
    cl_kernel attached = kernel_of(program, "answer");
    EQUAL(clGetKernelArgInfo(attached, 0, CL_KERNEL_ARG_NAME, 0, NULL, NULL), CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
    EQUAL(clBuildProgram(program, 0, NULL, "-DVALUE=4", NULL, NULL), CL_INVALID_OPERATION);
    OK(clReleaseKernel(attached));
    OK(clBuildProgram(program, 0, NULL, "-DVALUE=4", NULL, NULL));

    cl_program loaded = through_binary(program);
    REFUSED(clCreateKernel(loaded, "answer", &status), CL_INVALID_PROGRAM_EXECUTABLE);
    OK(clBuildProgram(loaded, 0, NULL, NULL, NULL, NULL));
    EQUAL(answer_of(loaded), 4);
}

static cl_program compiled(const char *source) {
    cl_program program = from_source(source), header = from_source("int twice(int);");
    OK(clCompileProgram(program, 0, NULL, "", 1, &header, (const char *[]){"lib/twice.h"}, NULL, NULL));
    EQUAL(BUILD_INFO(cl_uint, program, CL_PROGRAM_BINARY_TYPE), CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
    return program;
}

static cl_program link_programs(const char *options, cl_uint count, cl_program *inputs) {
    return clLinkProgram(context, 0, NULL, options, count, inputs, NULL, NULL, &status);
}

static void units_link_through_a_library(void) {
    cl_program user = compiled("#include \"lib/twice.h\"\nkernel void answer(global int *p) { *p = twice(21); }");
    cl_program helper = compiled("int twice(int n) { return 2 * n; }"), unbuilt = from_source("");
    cl_program library = through_binary(MADE(link_programs("-create-library", 1, &helper)));
    EQUAL(BUILD_INFO(cl_uint, library, CL_PROGRAM_BINARY_TYPE), CL_PROGRAM_BINARY_TYPE_LIBRARY);
    cl_program whole = MADE(link_programs("", 2, (cl_program[]){user, library}));
    EQUAL(answer_of(whole), 42);
    EQUAL(clBuildProgram(whole, 0, NULL, NULL, NULL, NULL), CL_INVALID_OPERATION);

    cl_program failed = link_programs("", 1, &user);
    EQUAL(status, CL_LINK_PROGRAM_FAILURE);
    HOLDS(strstr(LOG(failed), "twice"));
    REFUSED(link_programs("-DX", 1, &helper), CL_INVALID_LINKER_OPTIONS);
    REFUSED(link_programs("", 2, (cl_program[]){helper, unbuilt}), CL_INVALID_OPERATION);
}

static void variables_last_between_launches(void) {
    cl_program program =
        built("global int runs[100]; kernel void answer(global int *p) { *p = ++runs[*p]; }", "-cl-std=CL3.0");
    EQUAL(answer_of(program), 1);
    EQUAL(answer_of(program), 2);
    HOLDS(BUILD_INFO(size_t, program, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE) >= 400);
}

static void names_may_exceed_ascii(void) {
    const char *sources[] = {"constant int größe[] = {3, 4}; int 和(int n) { return n < 2 ? größe[n] : 和(n - 1) + 和(n - 2); }\n"
                             "kernel void zähle2(global int *p) { local volatile int ü; ü = 和(*p + 3); *p = ü; }",
                             "kernel void z\\u00e4hle2(global int *p) { *p = 11; }"};
    for (int i = 0; i < 2; i++) {
        cl_program program = built(sources[i], "");
        EQUAL(strcmp(TEXT(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES), "zähle2"), 0);
        cl_kernel kernel = kernel_of(program, "zähle2");
        cl_mem result = zeroed_buffer(sizeof(cl_int));
        set_object(kernel, 0, result);
        OK(clEnqueueTask(queue, kernel, NO_EVENTS));
        EQUAL(int_at(result, 0), 11);
    }
}

static size_t sub_group_info(cl_kernel kernel, cl_kernel_sub_group_info name, size_t input) {
    return INFO(size_t, clGetKernelSubGroupInfo, kernel, device, name, sizeof input, &input);
}

static void kernels_describe_themselves(void) {
    cl_program program = built("kernel void a(global const uint *restrict in, local float4 *tile, short n) {}\n"
                               "kernel __attribute__((reqd_work_group_size(8, 4, 1))) void b(void) {}",
                               "-cl-kernel-arg-info");
    EQUAL(strcmp(TEXT(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES), "a;b"), 0);
    cl_kernel kernels[2];
    EQUAL(clCreateKernelsInProgram(program, 1, kernels, NULL), CL_INVALID_VALUE);
    OK(clCreateKernelsInProgram(program, 2, kernels, NULL));
    cl_kernel a = kernels[0];
    EQUAL(strcmp(TEXT(clGetKernelInfo, kernels[1], CL_KERNEL_ATTRIBUTES), "reqd_work_group_size(8,4,1)"), 0);
    EQUAL(strcmp(TEXT(clGetKernelArgInfo, a, 1, CL_KERNEL_ARG_TYPE_NAME), "float4*"), 0);
    EQUAL(INFO(cl_uint, clGetKernelArgInfo, a, 1, CL_KERNEL_ARG_ADDRESS_QUALIFIER), CL_KERNEL_ARG_ADDRESS_LOCAL);
    EQUAL(INFO(cl_bitfield, clGetKernelArgInfo, a, 0, CL_KERNEL_ARG_TYPE_QUALIFIER),
          CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT);
    EQUAL(sub_group_info(a, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, 65), 3);
    EQUAL(sub_group_info(a, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, 3), 96);

    void *invented = &status;
    EQUAL(clSetKernelArg(a, 0, sizeof invented, &invented), CL_INVALID_MEM_OBJECT);
    EQUAL(clSetKernelArg(a, 0, 4, &invented), CL_INVALID_ARG_SIZE);
    EQUAL(clSetKernelArg(a, 1, 16, &invented), CL_INVALID_ARG_VALUE);
    EQUAL(clSetKernelArg(a, 1, 0, NULL), CL_INVALID_ARG_SIZE);
    EQUAL(clSetKernelArg(a, 2, 2, NULL), CL_INVALID_ARG_VALUE);
    EQUAL(clSetKernelArg(a, 3, 2, &invented), CL_INVALID_ARG_INDEX);
    OK(clSetKernelArg(a, 1, 4000, NULL));
    cl_kernel clone = MADE(clCloneKernel(a, &status));
    OK(clSetKernelArg(a, 1, 16, NULL));
    EQUAL(INFO(cl_ulong, clGetKernelWorkGroupInfo, clone, NULL, CL_KERNEL_LOCAL_MEM_SIZE), 4000);
}

static void test(void) {
    a_failed_build_can_be_repeated();
    units_link_through_a_library();
    variables_last_between_launches();
    names_may_exceed_ascii();
    kernels_describe_themselves();
}
