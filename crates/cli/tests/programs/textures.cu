// Textures and surfaces: seeded samples against a model of CUDA's rules, then each shape, format and form once.
#include <random>

#include "expect.h"

#define OK(...) EXPECT((__VA_ARGS__) == cudaSuccess)

const int WIDTH = 8, HEIGHT = 4, DEPTH = 6, COUNT = WIDTH * HEIGHT * DEPTH, SAMPLES = 64;

template <class T> cudaResourceDesc array_of(const T *texels, cudaExtent extent, int flags = 0,
                                             cudaChannelFormatDesc format = cudaCreateChannelDesc<T>()) {
  cudaResourceDesc resource = {};
  OK(cudaMalloc3DArray(&resource.res.array.array, &format, extent, flags));
  cudaMemcpy3DParms copy = {};
  copy.extent = make_cudaExtent(extent.width, max(extent.height, 1ul), max(extent.depth, 1ul));
  copy.srcPtr = make_cudaPitchedPtr((void *)texels, extent.width * sizeof(T), extent.width, copy.extent.height);
  copy.dstArray = resource.res.array.array;
  copy.kind = cudaMemcpyHostToDevice;
  OK(cudaMemcpy3D(&copy));
  return resource;
}

cudaTextureObject_t texture_of(cudaResourceDesc resource, cudaTextureDesc sampler = {}) {
  cudaTextureObject_t object = 0;
  OK(cudaCreateTextureObject(&object, &resource, &sampler, nullptr));
  return object;
}

// The index that a mode gives, or -1 for the border.
int addressed(int index, int size, int mode) {
  const int wrapped = (index % size + size) % size, folded = (index % (2 * size) + 2 * size) % (2 * size);
  if (mode == cudaAddressModeWrap) return wrapped;
  if (mode == cudaAddressModeMirror) return folded < size ? folded : 2 * size - 1 - folded;
  return mode == cudaAddressModeClamp ? min(max(index, 0), size - 1) : index == wrapped ? index : -1;
}

float model(const float *texels, const cudaTextureDesc &sampler, float3 at) {
  const float coordinates[] = {at.x, at.y, at.z};
  const int sizes[] = {WIDTH, HEIGHT, DEPTH}, strides[] = {1, WIDTH, WIDTH * HEIGHT}, linear = sampler.filterMode;
  float sum = 0;
  for (int corner = 0; corner < (linear ? 8 : 1); corner++) {
    float weight = 1;
    int offset = 0, outside = 0;
    for (int axis = 0; axis < 3; axis++) {
      const float x = coordinates[axis] * sizes[axis] - 0.5f * linear, fraction = x - floorf(x);
      const int step = corner >> axis & 1, index = addressed(floorf(x) + step, sizes[axis], sampler.addressMode[axis]);
      if (linear) weight *= step ? fraction : 1 - fraction;
      offset += index * strides[axis], outside |= index < 0;
    }
    sum += weight * (outside ? sampler.borderColor[0] : texels[offset]);
  }
  return sum;
}

__global__ void sample(cudaTextureObject_t volume, const float3 *at, float *out) {
  out[threadIdx.x] = tex3D<float>(volume, at[threadIdx.x].x, at[threadIdx.x].y, at[threadIdx.x].z);
}

void compare_with_model(const float *texels) {
  std::mt19937 random(7);
  const cudaResourceDesc volume = array_of(texels, {WIDTH, HEIGHT, DEPTH});
  float3 *at = managed<float3>(SAMPLES);
  float *out = managed<float>(SAMPLES);
  // Odd multiples of 1/64 give exact weights, and never lie between two texels.
  const auto coordinate = [&] { return (int(random() % 192) * 2 - 191) / 64.f; };
  for (int round = 0; round < 32; round++) {
    cudaTextureDesc sampler = {};
    for (auto &mode : sampler.addressMode) mode = cudaTextureAddressMode(random() % 4);
    sampler.filterMode = cudaTextureFilterMode(round % 2), sampler.normalizedCoords = 1, sampler.borderColor[0] = -8;
    for (int i = 0; i < SAMPLES; i++) at[i] = {coordinate(), coordinate(), coordinate()};
    const cudaTextureObject_t object = texture_of(volume, sampler);
    sample<<<1, SAMPLES>>>(object, at, out);
    OK(cudaDeviceSynchronize());
    for (int i = 0; i < SAMPLES; i++) EXPECT(out[i] == model(texels, sampler, at[i]));
    OK(cudaDestroyTextureObject(object));
  }
}

__global__ void shapes(cudaTextureObject_t layers, cudaTextureObject_t cube, cudaTextureObject_t flat) {
  EXPECT(tex2DLayered<float>(layers, 1, 2, 3) == 113 && tex2DLayered<float>(layers, -5, 9, 99) == 184);
  EXPECT(texCubemap<float>(cube, 1, 0.5f, 0.5f) == 0 && texCubemap<float>(cube, -1, 0.5f, 0.5f) == 5);
  EXPECT(texCubemap<float>(cube, 0.5f, -1, -0.5f) == 15 && texCubemap<float>(cube, 0.5f, -0.5f, -1) == 22);
  const float4 four = tex2Dgather<float4>(flat, 2, 2);
  EXPECT(four.x == 17 && four.y == 18 && four.z == 10 && four.w == 9);
}

__global__ void formats(cudaTextureObject_t bytes, cudaTextureObject_t normalized, cudaTextureObject_t halves) {
  char4 raw;
  tex1D(&raw, bytes, 0);
  EXPECT(raw.x == -128 && raw.w == 127 && tex1D<int>(bytes, 0) == -128);
  const float4 scaled = tex1D<float4>(normalized, 0);
  EXPECT(scaled.x == -1 && scaled.y == -1 && scaled.z == 0 && scaled.w == 1);
  EXPECT(tex1D<float2>(halves, 0).x == 1 && tex1D<float2>(halves, 0).y == -2.5f);
}

texture<float> line;
static texture<float, 2> plane;
surface<void, 2> canvas;

__device__ float second(texture<float> from) { return tex1Dfetch(from, 1); }

__global__ void references(float first) {
  EXPECT(second(line) == first + 1 && tex1Dfetch(line, -1) == 0 && tex1Dfetch(line, COUNT) == 0);
  EXPECT(tex2D(plane, 2, 1.5f) == 9.5f);
  surf2Dwrite(first, canvas, 4, 1);
  surf2Dwrite(-1.f, canvas, 4 * WIDTH, 0, cudaBoundaryModeZero);
  EXPECT(surf2Dread<float>(canvas, 999, -1, cudaBoundaryModeClamp) == WIDTH - 1);
  EXPECT(surf2Dread<float>(canvas, 0, HEIGHT, cudaBoundaryModeZero) == 0);
}

void use_references(const float *texels) {
  const cudaArray_t array = array_of(texels, {WIDTH, HEIGHT, 0}, cudaArraySurfaceLoadStore).res.array.array;
  plane.filterMode = cudaFilterModeLinear;
  OK(cudaBindTexture2D(nullptr, plane, texels, WIDTH, HEIGHT, WIDTH * sizeof(float)));
  OK(cudaBindSurfaceToArray(canvas, array));
  for (int first : {0, 64}) {
    OK(cudaBindTexture(nullptr, line, texels + first));
    references<<<1, 1>>>(first);
  }
  OK(cudaUnbindTexture(line));
  float row[2];
  OK(cudaMemcpyFromArray(row, array, 0, 1, sizeof row, cudaMemcpyDeviceToHost));
  EXPECT(row[0] == WIDTH && row[1] == 64);
  EXPECT(cudaMemcpy2DFromArray(row, 8, array, 28, 0, 8, 1, cudaMemcpyDeviceToHost) == cudaErrorInvalidValue);
  OK(cudaFreeArray(array));
  EXPECT(cudaFreeArray(array) == cudaErrorInvalidResourceHandle);
}

int main() {
  float *texels = managed<float>(COUNT);
  for (int i = 0; i < COUNT; i++) texels[i] = i;
  compare_with_model(texels);
  shapes<<<1, 1>>>(texture_of(array_of(texels, {WIDTH, HEIGHT, DEPTH}, cudaArrayLayered)),
                   texture_of(array_of(texels, {2, 2, 6}, cudaArrayCubemap)),
                   texture_of(array_of(texels, {WIDTH, HEIGHT, 0})));

  const char4 extremes = {-128, -127, 0, 127};
  const ushort2 halves = {0x3c00, 0xc100};
  const cudaResourceDesc bytes = array_of(&extremes, {1, 0, 0});
  cudaTextureDesc normalized = {}, filtered = {};
  normalized.readMode = cudaReadModeNormalizedFloat, filtered.filterMode = cudaFilterModeLinear;
  formats<<<1, 1>>>(texture_of(bytes), texture_of(bytes, normalized),
                    texture_of(array_of(&halves, {1, 0, 0}, 0, cudaCreateChannelDescHalf2())));
  OK(finish());
  use_references(texels);

  cudaTextureObject_t object;
  cudaArray_t array;
  const cudaChannelFormatDesc three = cudaCreateChannelDesc(8, 8, 8, 0, cudaChannelFormatKindSigned);
  EXPECT(cudaCreateTextureObject(&object, &bytes, &filtered, nullptr) == cudaErrorInvalidFilterSetting);
  EXPECT(cudaMallocArray(&array, &three, 4) == cudaErrorInvalidChannelDescriptor);
  return cudaDeviceSynchronize();
}
