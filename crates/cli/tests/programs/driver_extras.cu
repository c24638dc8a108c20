// flags: -lcuda -lnvrtc -lnvJitLink
// The driver API's libraries, virtual memory and deprecated launches, and PTX that uses textures and surfaces.
#include <cuda.h>
#include <nvJitLink.h>
#include <nvrtc.h>
#include <unistd.h>

#include <string>

#include "expect.h"

#define OK(...) EXPECT((__VA_ARGS__) == 0)

const char *const SAMPLING = R"(.version 7.0
.target sm_52
.address_size 64
.global .texref line;
.global .surfref cells; /* { */
.entry sample(.param .u64 out, .param .u64 object) {
  .reg .b64 %rd<2>; .reg .f32 %f<4>; .reg .b32 %r<4>; .reg .b16 %h<2>; .reg .pred %p;
  ld.param.u64 %rd0, [out]; ld.param.u64 %rd1, [object]; setp.eq.u64 %p, %rd1, 0;
  @!%p tex.2d.v4.f32.f32 {%f0, %f1, %f2, %f3}, [%rd1, {0f3F800000, 0f3F000000}];
  @%p tex.2d.v4.f32.f32 {%f0, %f1, %f2, %f3},
      [%rd1, {%f0, %f0}];
  st.f32 [%rd0], %f0;
  tld4.r.2d.v4.f32.f32 {%f0, %f1, %f2, %f3}, [%rd1, {0f3F800000, 0f3F800000}]; st.f32 [%rd0+4], %f1;
  tex.1d.v4.f32.s32 {%f0, %f1, %f2, %f3}, [line, {1}]; st.f32 [%rd0+8], %f0;
  txq.width.b32 %r0, [%rd1]; cvt.rn.f32.u32 %f0, %r0; st.f32 [%rd0+12], %f0;
  suld.b.2d.v2.b16.trap {%h0, %h1}, [cells, {4, 1}];
  sust.b.2d.v2.b16.zero [cells, {0, 0}], {%h0, %h1};
  sust.b.2d.b32.zero [cells, {800, 0}], {%r0};
})";

void sample_from_ptx() {
  float texels[] = {1, 2, 3, 4}, *out = managed<float>(4), *line = managed<float>(2);
  line[1] = 9;
  CUDA_ARRAY_DESCRIPTOR shape = {2, 2, CU_AD_FORMAT_FLOAT, 1};
  CUDA_MEMCPY2D copy = {};
  OK(cuArrayCreate(&copy.dstArray, &shape));
  copy.srcMemoryType = CU_MEMORYTYPE_HOST, copy.srcHost = texels, copy.srcPitch = copy.WidthInBytes = 8;
  copy.dstMemoryType = CU_MEMORYTYPE_ARRAY, copy.Height = 2;
  OK(cuMemcpy2DUnaligned(&copy));
  shape = {};
  OK(cuArrayGetDescriptor(&shape, copy.dstArray));
  EXPECT(shape.Height == 2 && shape.Format == CU_AD_FORMAT_FLOAT && shape.NumChannels == 1);
  const CUDA_RESOURCE_DESC resource = {CU_RESOURCE_TYPE_ARRAY, {{copy.dstArray}}};
  const CUDA_TEXTURE_DESC sampler = {{}, CU_TR_FILTER_MODE_LINEAR};
  CUtexObject object;
  OK(cuTexObjectCreate(&object, &resource, &sampler, nullptr));

  CUmodule module;
  CUfunction kernel;
  CUtexref texture;
  CUsurfref surface;
  OK(cuModuleLoadData(&module, SAMPLING) || cuModuleGetFunction(&kernel, module, "sample"));
  OK(cuModuleGetTexRef(&texture, module, "line") || cuTexRefSetAddress(nullptr, texture, (CUdeviceptr)line, 8));
  OK(cuModuleGetSurfRef(&surface, module, "cells") || cuSurfRefSetArray(surface, copy.dstArray, 0));
  OK(cuParamSetv(kernel, 0, &out, 8) || cuParamSetv(kernel, 8, &object, 8) || cuFuncSetBlockShape(kernel, 1, 1, 1));
  EXPECT(cuLaunch(kernel) == CUDA_ERROR_INVALID_VALUE);
  OK(cuParamSetSize(kernel, 16) || cuLaunch(kernel) || cuMemcpyAtoH(texels, copy.dstArray, 0, 8));
  EXPECT(out[0] == 1.5f && out[1] == 4 && out[2] == 9 && out[3] == 2 && texels[0] == 4 && texels[1] == 2);
}

__global__ void count(int *values) { values[blockIdx.x] = blockIdx.x; }

void map_memory() {
  CUmemAllocationProp properties = {CU_MEM_ALLOCATION_TYPE_PINNED, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR,
                                    {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
  const CUmemAccessDesc access = {properties.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  CUmemGenericAllocationHandle piece, twin;
  CUdeviceptr start;
  size_t size;
  int descriptor, seen[4];
  OK(cuMemGetAllocationGranularity(&size, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  EXPECT(cuMemCreate(&piece, size + 1, &properties, 0) == CUDA_ERROR_INVALID_VALUE);
  OK(cuMemAddressReserve(&start, 2 * size, 4 * size, 0, 0) || start % (4 * size));
  OK(cuMemCreate(&piece, size, &properties, 0));
  OK(cuMemExportToShareableHandle(&descriptor, piece, properties.requestedHandleTypes, 0));
  OK(cuMemImportFromShareableHandle(&twin, (void *)(long)descriptor, properties.requestedHandleTypes));
  close(descriptor);
  OK(cuMemMap(start, size, 0, piece, 0) || cuMemSetAccess(start, size, &access, 1));
  EXPECT(cuMemMap(start, size, 0, twin, 0) == CUDA_ERROR_INVALID_VALUE);
  EXPECT(cuMemMap(start + 2 * size, size, 0, twin, 0) == CUDA_ERROR_INVALID_VALUE);
  OK(cuMemMap(start + size, size, 0, twin, 0) || cuMemSetAccess(start + size, size, &access, 1));
  OK(cuMemRelease(piece) || cuMemRelease(twin));
  OK(cuMemRetainAllocationHandle(&twin, (char *)start + 1) || twin != piece || cuMemRelease(twin));

  // Both halves are the same memory, and an array may span them.
  count<<<4, 1>>>((int *)(start + size - 8));
  OK(cuMemcpyDtoH(seen, start + size - 8, 16) || cuMemcpyDtoH(seen, start, 8));
  EXPECT(seen[0] == 2 && seen[1] == 3 && seen[3] == 3);
  cudaPointerAttributes attributes;
  EXPECT(!cudaPointerGetAttributes(&attributes, (void *)start) && attributes.type == cudaMemoryTypeDevice);
  EXPECT(cuMemAddressFree(start, 2 * size) == CUDA_ERROR_INVALID_VALUE);
  OK(cuMemUnmap(start, 2 * size) || cuMemAddressFree(start, 2 * size));
  EXPECT(cuMemRelease(piece) == CUDA_ERROR_INVALID_VALUE);
}

// Passes its argument through the stack.
const char *const SAME = R"(.version 7.3
.visible .func (.param .b32 out) same(.param .b32 in) {
  .reg .b64 top, first, second, again; .reg .b32 value;
  ld.param.b32 value, [in]; alloca.u64 first, 4; st.local.b32 [first], value;
  stacksave.u64 top; alloca.u64 second, 100, 64; st.local.b32 [second], 0; stackrestore.u64 top;
  alloca.u64 again, 4, 64; st.local.b32 [again], 1;
  .reg .b32 one; ld.local.b32 one, [second]; ld.local.b32 value, [first]; mul.lo.u32 value, value, one;
  st.param.b32 [out], value;
})";

void use_library() {
  const char *source = "typedef unsigned long long uint64_t; static __constant__ uint64_t factor;\n"
                       "extern \"C\" { __device__ int same(int);\n"
                       "__global__ void scale(int *x) { *x *= same(factor); } }";
  const char *option = "-dlto";
  nvrtcProgram program;
  size_t size;
  OK(nvrtcCreateProgram(&program, source, nullptr, 0, nullptr, nullptr) || nvrtcCompileProgram(program, 1, &option));
  OK(nvrtcGetLTOIRSize(program, &size));
  std::string image(size, 0);
  nvJitLinkHandle link;
  OK(nvrtcGetLTOIR(program, &image[0]) || nvJitLinkCreate(&link, 0, nullptr));
  OK(nvJitLinkAddData(link, NVJITLINK_INPUT_LTOIR, image.data(), size, "scale"));
  OK(nvJitLinkAddData(link, NVJITLINK_INPUT_PTX, SAME, strlen(SAME), "same"));
  OK(nvJitLinkComplete(link) || nvJitLinkGetLinkedCubinSize(link, &size));
  image.resize(size);
  OK(nvJitLinkGetLinkedCubin(link, &image[0]) || nvJitLinkDestroy(&link));

  CUlibrary library;
  CUkernel kernel;
  CUfunction function;
  CUdeviceptr factor;
  int *value = managed<int>(), threads;
  OK(cuLibraryLoadData(&library, image.data(), nullptr, nullptr, 0, nullptr, nullptr, 0));
  EXPECT(cuLibraryGetKernel(&kernel, library, "missing") == CUDA_ERROR_NOT_FOUND);
  OK(cuLibraryGetKernel(&kernel, library, "scale") || cuKernelGetFunction(&function, kernel));
  OK(cuKernelGetAttribute(&threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kernel, 0) || threads != 1024);
  OK(cuLibraryGetGlobal(&factor, nullptr, library, "factor") || cuStreamWriteValue64(nullptr, factor, 3, 0));
  CUlaunchConfig configuration;
  memset(&configuration, 0xff, sizeof configuration);
  memcpy(&configuration, (const unsigned[]){1, 1, 1, 1, 1, 1, 0}, 28);
  configuration.hStream = nullptr, configuration.numAttrs = 0;
  size = sizeof value, *value = 5;
  void *arguments[] = {&value};
  void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &value, CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
  OK(cuLaunchKernelEx(&configuration, function, arguments, nullptr));
  OK(cuLaunchKernelEx(&configuration, function, nullptr, extra) || cuCtxSynchronize() || cuLibraryUnload(library));
  EXPECT(*value == 45);
}

void link_faulty_ptx() {
  char log[200], ptx[] = ".version 7.0\n.entry k() {\n  add.u32 %missing, 1, 2;\n}";
  CUjit_option keys[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void *values[] = {log, (void *)sizeof log}, *image;
  CUlinkState link;
  OK(cuLinkCreate(2, keys, values, &link));
  OK(cuLinkAddData(link, CU_JIT_INPUT_PTX, ptx, sizeof ptx, "k", 0, nullptr, nullptr));
  EXPECT(cuLinkComplete(link, &image, nullptr) == CUDA_ERROR_INVALID_PTX && strstr(log, "line 3"));
}

int main() {
  OK(cudaFree(nullptr));
  sample_from_ptx();
  map_memory();
  use_library();
  link_faulty_ptx();
  void *earlier, *later;
  OK(cuGetProcAddress("cuCtxCreate", &earlier, 3020, 0, nullptr));
  OK(cuGetProcAddress("cuCtxCreate", &later, 11040, 0, nullptr));
  EXPECT(earlier && later && earlier != later);
  return finish();
}
