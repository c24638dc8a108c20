/* The two helpers that OpenCL courses start from: open the first GPU, and build a kernel from a file. */
#ifndef COMMON_H
#define COMMON_H

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Ends the program if an OpenCL call has failed. */
#define CHECK(status) check(status, __FILE__, __LINE__)

static inline void check(cl_int status, const char *file, int line) {
    if (status != CL_SUCCESS) {
        fprintf(stderr, "%s:%d: OpenCL error %d\n", file, line, status);
        exit(EXIT_FAILURE);
    }
}

static inline cl_device_id first_gpu(void) {
    cl_platform_id platforms[16];
    cl_uint count;
    CHECK(clGetPlatformIDs(16, platforms, &count));
    for (cl_uint i = 0; i < count && i < 16; i++) {
        cl_device_id device;
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_GPU, 1, &device, NULL) == CL_SUCCESS) return device;
    }
    fprintf(stderr, "no OpenCL platform has a GPU\n");
    exit(EXIT_FAILURE);
}

/* Opens the first GPU with a context and a queue. */
static inline void open_first_gpu(cl_context *context, cl_command_queue *queue) {
    cl_int status;
    cl_device_id device = first_gpu();
    *context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    CHECK(status);
    *queue = clCreateCommandQueueWithProperties(*context, device, NULL, &status);
    CHECK(status);
}

/* Reads a file that lies beside this header. The caller frees the text. */
static inline char *read_source(const char *name) {
    char path[4096];
    snprintf(path, sizeof path, "%.*s%s", (int)(strlen(__FILE__) - strlen("common.h")), __FILE__, name);
    FILE *file = fopen(path, "rb");
    if (!file) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    fseek(file, 0, SEEK_END);
    size_t size = ftell(file);
    rewind(file);
    char *text = malloc(size + 1);
    text[fread(text, 1, size, file)] = '\0';
    fclose(file);
    return text;
}

static inline void print_build_log(cl_program program) {
    cl_device_id devices[256];
    size_t size;
    CHECK(clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof devices, devices, NULL));
    CHECK(clGetProgramBuildInfo(program, devices[0], CL_PROGRAM_BUILD_LOG, 0, NULL, &size));
    char *log = malloc(size);
    CHECK(clGetProgramBuildInfo(program, devices[0], CL_PROGRAM_BUILD_LOG, size, log, NULL));
    fputs(log, stderr);
    free(log);
}

/* Builds the kernel `name` in `file` for all devices of the context. */
static inline cl_kernel build_kernel(cl_context context, const char *file, const char *name) {
    cl_int status;
    char *source = read_source(file);
    cl_program program = clCreateProgramWithSource(context, 1, (const char **)&source, NULL, &status);
    CHECK(status);
    free(source);

    status = clBuildProgram(program, 0, NULL, "", NULL, NULL);
    if (status == CL_BUILD_PROGRAM_FAILURE) print_build_log(program);
    CHECK(status);

    cl_kernel kernel = clCreateKernel(program, name, &status);
    CHECK(status);
    clReleaseProgram(program); /* The kernel keeps it alive. */
    return kernel;
}

#endif
