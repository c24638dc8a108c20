// Runs the self-checking kernels of checks.cl in the current folder; see self_check.h.
#include "../opencl_api/spirv.h"

enum { GROUPS = 2, MEMORY_BYTES = 16 << 10, MOST_KERNELS = 64 };

static void run(cl_kernel kernel) {
  size_t local[3];
  OK(clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof local, local, NULL));
  cl_mem report = zeroed_buffer(2 * sizeof(cl_int));
  set_object(kernel, 0, report);
  set_object(kernel, 1, zeroed_buffer(MEMORY_BYTES));
  const size_t offset[3] = {10, 20, 1ul << 32}, global[3] = {GROUPS * local[0], local[1], local[2]};
  OK(clEnqueueNDRangeKernel(queue, kernel, 3, offset, global, local, NO_EVENTS));

  const char *name = TEXT(clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME);
  if (int_at(report, 0) == 0) printf("%s checks nothing\n", name);
  if (int_at(report, 1) != 0) printf("%s fails in line %d\n", name, int_at(report, 1));
}

static void test(void) {
  cl_program program = built_checks();
  cl_kernel kernels[MOST_KERNELS];
  cl_uint count = 0;
  OK(clCreateKernelsInProgram(program, MOST_KERNELS, kernels, &count));
  HOLDS(count > 0);
  for (cl_uint i = 0; i < count; i++) run(kernels[i]);
}
