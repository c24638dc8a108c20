// Seeded boxes are copied and filled between all kinds of memory, and compared with a model on the host.
#include <random>
#include <vector>

#include "show.h"

constexpr size_t PITCH = 24, ROWS = 7, SLICES = 5, BYTES = PITCH * ROWS * SLICES;
std::mt19937 generator(1);
size_t below(size_t limit) { return generator() % limit; }

struct Volume {
  char *memory;
  std::vector<char> model;
  cudaPitchedPtr pitched() { return make_cudaPitchedPtr(memory, PITCH, PITCH, ROWS); }
};

size_t offset(cudaPos at, size_t y = 0, size_t z = 0) { return at.x + (at.y + y) * PITCH + (at.z + z) * PITCH * ROWS; }

cudaPos placeFor(cudaExtent box) {
  size_t x = below(PITCH - box.width + 1), y = below(ROWS - box.height + 1), z = below(SLICES - box.depth + 1);
  return make_cudaPos(x, y, z);
}

cudaError_t copy(Volume &to, Volume &from, cudaExtent box, cudaStream_t stream) {
  cudaMemcpy3DParms p = {};
  p.srcPtr = from.pitched(), p.srcPos = placeFor(box), p.dstPtr = to.pitched(), p.dstPos = placeFor(box);
  p.extent = box, p.kind = cudaMemcpyDefault;
  for (size_t z = 0; z < box.depth; z++)
    for (size_t y = 0; y < box.height; y++)
      memcpy(&to.model[offset(p.dstPos, y, z)], &from.model[offset(p.srcPos, y, z)], box.width);
  return below(2) ? cudaMemcpy3D(&p) : cudaMemcpy3DAsync(&p, stream);
}

cudaError_t fill(Volume &to, cudaExtent box, cudaStream_t stream) {
  cudaPos at = placeFor(box);
  int value = below(256);
  for (size_t y = 0; y < box.height; y++) memset(&to.model[offset(at, y)], value, box.width);
  return cudaMemset2DAsync(to.memory + offset(at), PITCH, value, box.width, box.height, stream);
}

int main() {
  Volume volumes[5];
  volumes[0].memory = new char[BYTES];
  cudaMalloc(&volumes[1].memory, BYTES);
  cudaMalloc(&volumes[2].memory, BYTES);
  cudaMallocHost(&volumes[3].memory, BYTES);
  cudaMallocManaged(&volumes[4].memory, BYTES);
  for (Volume &volume : volumes) {
    while (volume.model.size() < BYTES) volume.model.push_back(below(256));
    cudaMemcpy(volume.memory, volume.model.data(), BYTES, cudaMemcpyDefault);
  }

  cudaStream_t stream;
  cudaStreamCreate(&stream);
  int refused = 0, wrong = 0;
  for (int step = 1; step <= 2000; step++) {
    size_t width = 1 + below(PITCH), height = 1 + below(ROWS), depth = 1 + below(SLICES), to = below(5), from = below(5);
    cudaExtent box = make_cudaExtent(width, height, depth);
    if (to != from) refused += copy(volumes[to], volumes[from], box, stream) != cudaSuccess;
    else if (to != 0) refused += fill(volumes[to], box, stream) != cudaSuccess;
    if (step % 20) continue;
    for (Volume &volume : volumes) {
      std::vector<char> actual(BYTES);
      cudaMemcpy(actual.data(), volume.memory, BYTES, cudaMemcpyDefault);
      wrong += actual != volume.model;
    }
  }
  printf("%d refused, %d wrong\n", refused, wrong);
}
