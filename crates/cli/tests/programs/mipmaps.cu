// Each level of a mipmap holds its own number in every texel, so a sample shows which levels were mixed.
#include <vector>

#include "expect.h"

#define OK(...) EXPECT((__VA_ARGS__) == cudaSuccess)

__global__ void sample(cudaTextureObject_t nearest, cudaTextureObject_t mixed) {
  const float level = threadIdx.x / 4.0f - 1;
  EXPECT(tex2DLod<float>(nearest, 0.3f, 0.6f, level) == fminf(fmaxf(floorf(level + 0.5f), 0), 4));
  EXPECT(tex2DLod<float>(mixed, 0.3f, 0.6f, level) == fminf(fmaxf(level + 0.5f, 1), 3));
  EXPECT(tex2DGrad<float>(nearest, 0.3f, 0.6f, {0.25f, 0}, {0, 0.25f}) == 2 && tex2D<float>(nearest, 1, 1) == 0);
}

int main() {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc resource = {cudaResourceTypeMipmappedArray};
  cudaMipmappedArray_t &mipmap = resource.res.mipmap.mipmap;
  OK(cudaMallocMipmappedArray(&mipmap, &format, make_cudaExtent(16, 4, 0), 99));
  cudaArray_t array;
  for (int level = 0; level < 5; level++) {
    cudaExtent extent;
    OK(cudaGetMipmappedArrayLevel(&array, mipmap, level));
    OK(cudaArrayGetInfo(nullptr, &extent, nullptr, array));
    EXPECT(extent.width == 16 >> level && extent.height == max(4 >> level, 1) && extent.depth == 0);
    const std::vector<float> texels(extent.width * extent.height, level);
    OK(cudaMemcpyToArray(array, 0, 0, texels.data(), texels.size() * sizeof(float), cudaMemcpyHostToDevice));
  }
  cudaTextureObject_t nearest, mixed;
  cudaTextureDesc sampler = {};
  sampler.normalizedCoords = 1, sampler.maxMipmapLevelClamp = 9;
  OK(cudaCreateTextureObject(&nearest, &resource, &sampler, nullptr));
  sampler.mipmapFilterMode = cudaFilterModeLinear;
  sampler.mipmapLevelBias = 0.5f, sampler.minMipmapLevelClamp = 1, sampler.maxMipmapLevelClamp = 3;
  OK(cudaCreateTextureObject(&mixed, &resource, &sampler, nullptr));
  sample<<<1, 32>>>(nearest, mixed);
  const int status = finish();
  EXPECT(cudaGetMipmappedArrayLevel(&array, mipmap, 5) == cudaErrorInvalidValue);
  OK(cudaFreeMipmappedArray(mipmap));
  EXPECT(cudaFreeArray(array) == cudaErrorInvalidResourceHandle);
  return status;
}
