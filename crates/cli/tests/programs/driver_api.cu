// flags: -lcuda -lnvrtc
// The driver API and NVRTC: contexts, hand-written and faulty PTX, both forms of arguments, graphs, and linking.
#include <cuda.h>
#include <nvrtc.h>

#include <string>
#include <thread>

#include "expect.h"

#define OK(...) EXPECT((__VA_ARGS__) == 0)

const std::string HEADING = ".version 7.0\n.target sm_52\n.address_size 64\n";
const std::string ADD = HEADING + R"(.visible .global .u32 total = 100;
.visible .entry add(.param .u8 small, .param .u64 large) {
  .reg .u32 %r<3>;
  ld.param.u8 %r0, [small]; ld.param.u32 %r1, [large+4]; add.u32 %r1, %r1, %r0;
  atom.global.add.u32 %r2, [total], %r1;
})";

CUcontext current() {
  CUcontext context;
  OK(cuCtxGetCurrent(&context));
  return context;
}

int read(CUmodule module, const char *name) {
  CUdeviceptr variable;
  int value = 0;
  OK(cuModuleGetGlobal(&variable, nullptr, module, name));
  OK(cuMemcpyDtoH(&value, variable, sizeof value));
  return value;
}

void use_contexts() {
  CUcontext outer, inner, popped;
  CUdeviceptr memory;
  EXPECT(cuCtxGetCurrent(&outer) == CUDA_ERROR_NOT_INITIALIZED);
  OK(cuInit(0));
  OK(cuCtxCreate(&outer, 0, 0));
  OK(cuCtxCreate(&inner, 0, 0));
  OK(cuMemAlloc(&memory, 8));
  std::thread([] { EXPECT(cuCtxSynchronize() == CUDA_ERROR_INVALID_CONTEXT); }).join();
  OK(cuCtxPopCurrent(&popped));
  EXPECT(popped == inner && current() == outer);
  OK(cuCtxDestroy(inner));
  EXPECT(cuCtxSetCurrent(inner) == CUDA_ERROR_INVALID_CONTEXT);
  OK(cuCtxDestroy(outer));
  EXPECT(current() == nullptr);

  // The runtime API makes the primary context current. The memory went with the last context.
  OK(cudaFree(nullptr));
  OK(cuDevicePrimaryCtxRetain(&outer, 0));
  EXPECT(current() == outer && cuMemFree(memory) == CUDA_ERROR_INVALID_VALUE && cudaGetLastError() == cudaSuccess);
  void *function;
  OK(cuGetProcAddress("cuInit", &function, CUDA_VERSION, 0, nullptr));
  EXPECT(function && ((decltype(&cuInit))function)(1) == CUDA_ERROR_INVALID_VALUE);
}

void launch_ptx() {
  CUmodule module;
  CUfunction add;
  OK(cuModuleLoadData(&module, ADD.c_str()));
  OK(cuModuleGetFunction(&add, module, "add"));
  struct { char small; long large; } packed = {1, 20l << 32};
  size_t size = sizeof packed;
  void *arguments[] = {&packed.small, &packed.large};
  void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
  OK(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
  OK(cuLaunchKernel(add, 1, 1, 1, 2, 1, 1, 0, nullptr, nullptr, extra));
  EXPECT(read(module, "total") == 163);

  CUgraph graph;
  CUgraphNode node;
  CUgraphExec executable;
  const CUDA_KERNEL_NODE_PARAMS parameters = {add, 1, 1, 1, 1, 1, 1, 0, nullptr, extra};
  OK(cuGraphCreate(&graph, 0));
  OK(cuGraphAddKernelNode(&node, graph, nullptr, 0, &parameters));
  OK(cuGraphInstantiate(&executable, graph, 0));
  packed.small = 17;
  OK(cuGraphExecKernelNodeSetParams(executable, node, &parameters));
  OK(cuGraphLaunch(executable, nullptr));
  EXPECT(read(module, "total") == 200);

  size = 8;
  EXPECT(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra) == CUDA_ERROR_INVALID_VALUE);
  OK(cuModuleUnload(module));
  EXPECT(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr) == CUDA_ERROR_INVALID_HANDLE);

  char log[200];
  CUjit_option keys[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void *values[] = {log, (void *)sizeof log};
  const std::string faulty = HEADING + ".entry k() {\n  add.u32 %missing, 1, 2;\n}";
  EXPECT(cuModuleLoadDataEx(&module, faulty.c_str(), 2, keys, values) == CUDA_ERROR_INVALID_PTX);
  EXPECT(strstr(log, "line 5") && (size_t)values[1] == strlen(log));
}

void copy_rows() {
  CUDA_MEMCPY2D copy = {};
  short rows[2][2];
  OK(cuMemAllocPitch(&copy.srcDevice, &copy.srcPitch, 8, 3, 4));
  OK(cuMemsetD2D16(copy.srcDevice, copy.srcPitch, 7, 4, 3));
  OK(cuMemsetD16(copy.srcDevice + 2 * copy.srcPitch + 4, 9, 1));
  copy.srcMemoryType = CU_MEMORYTYPE_DEVICE, copy.srcXInBytes = 2, copy.srcY = 1;
  copy.dstMemoryType = CU_MEMORYTYPE_HOST, copy.dstHost = rows, copy.dstPitch = copy.WidthInBytes = 4, copy.Height = 2;
  OK(cuMemcpy2D(&copy));
  EXPECT(rows[0][1] == 7 && rows[1][0] == 7 && rows[1][1] == 9);
}

__global__ void sample(CUtexObject texture) { EXPECT(tex2D<float>(texture, 0.5f, 0) == 0.5f); }

void sample_array() {
  const unsigned char texels[] = {0, 255};
  const CUDA_ARRAY_DESCRIPTOR shape = {2, 1, CU_AD_FORMAT_UNSIGNED_INT8, 1};
  CUDA_MEMCPY2D copy = {};
  OK(cuArrayCreate(&copy.dstArray, &shape));
  copy.srcMemoryType = CU_MEMORYTYPE_HOST, copy.srcHost = texels;
  copy.dstMemoryType = CU_MEMORYTYPE_ARRAY, copy.WidthInBytes = 2, copy.Height = 1;
  OK(cuMemcpy2D(&copy));
  const CUDA_RESOURCE_DESC resource = {CU_RESOURCE_TYPE_ARRAY, {{copy.dstArray}}};
  const CUDA_TEXTURE_DESC sampler = {{}, CU_TR_FILTER_MODE_LINEAR, CU_TRSF_NORMALIZED_COORDINATES};
  CUtexObject texture;
  OK(cuTexObjectCreate(&texture, &resource, &sampler, nullptr));
  sample<<<1, 1>>>(texture);
  OK(cuTexObjectDestroy(texture));
}

std::string text_of(nvrtcProgram program, decltype(nvrtcGetPTXSize) size_of, decltype(nvrtcGetPTX) get) {
  size_t size;
  OK(size_of(program, &size));
  std::string text(size, '?');
  OK(get(program, &text[0]));
  return text;
}

void compile_and_link() {
  const char *name = "sub/limit.h", *header = "constexpr int LIMIT = BASE + 1;", *lowered[2];
  const char *options[] = {"-D", "BASE=6", "--relocatable-device-code=true", "-default-device", "--no-such-option"};
  const char *sources[] = {
      "#include \"sub/limit.h\"\n__device__ int twice(int); namespace n { __device__ int out; }\n"
      "int plain(int x) { return x + LIMIT; }\ntemplate <int N> __global__ void k() { n::out = twice(plain(N)); }",
      "__device__ int twice(int x) { return 2 * x; }", "\nint x = ;"};
  nvrtcProgram programs[3];
  for (int i = 0; i < 3; i++) OK(nvrtcCreateProgram(&programs[i], sources[i], "mine.cu", 1, &header, &name));
  OK(nvrtcAddNameExpression(programs[0], "k<1 + 2>"));
  OK(nvrtcAddNameExpression(programs[0], "&n::out"));
  EXPECT(nvrtcGetLoweredName(programs[0], "&n::out", lowered) == NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION);
  EXPECT(nvrtcCompileProgram(programs[2], 5, options) == NVRTC_ERROR_INVALID_OPTION);
  EXPECT(nvrtcCompileProgram(programs[2], 4, options) == NVRTC_ERROR_COMPILATION);
  EXPECT(text_of(programs[2], nvrtcGetProgramLogSize, nvrtcGetProgramLog).find("mine.cu:2:") == 0);

  CUlinkState link;
  OK(cuLinkCreate(0, nullptr, nullptr, &link));
  for (int i = 0; i < 2; i++) {
    OK(nvrtcCompileProgram(programs[i], 4, options));
    std::string ptx = text_of(programs[i], nvrtcGetPTXSize, nvrtcGetPTX);
    OK(cuLinkAddData(link, CU_JIT_INPUT_PTX, &ptx[0], ptx.size(), "part", 0, nullptr, nullptr));
  }
  OK(nvrtcGetLoweredName(programs[0], "k<1 + 2>", &lowered[0]));
  OK(nvrtcGetLoweredName(programs[0], "&n::out", &lowered[1]));
  void *image;
  CUmodule module;
  CUfunction kernel;
  OK(cuLinkComplete(link, &image, nullptr));
  OK(cuModuleLoadData(&module, image));
  OK(cuModuleGetFunction(&kernel, module, lowered[0]));
  OK(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr));
  EXPECT(read(module, lowered[1]) == 20);
}

int main() {
  use_contexts();
  launch_ptx();
  copy_rows();
  sample_array();
  compile_and_link();
  return cuCtxSynchronize();
}
