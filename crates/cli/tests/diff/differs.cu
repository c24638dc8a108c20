// Each kernel but `same` gives another result on a GPU than on the CPU.
#include <cstdio>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

struct Particle { double x; float mass; int id; };
struct View { int count; float *data; };
__device__ long long counters[4];

__device__ int on_gpu() {
  unsigned multiprocessors;
  asm("mov.u32 %0, %%nsmid;" : "=r"(multiprocessors));
  return multiprocessors > 1;
}

__global__ void same(float *out) { out[threadIdx.x] = threadIdx.x; }
__global__ void scale(const float *in, float *out) {
  out[threadIdx.x] = in[threadIdx.x] * (on_gpu() && threadIdx.x >= 5 ? 1.5f : 1.0000001f - on_gpu() * 1e-7f);
}
__global__ void number(Particle *particles, float x) {
  Particle &particle = particles[threadIdx.x];
  particle.x = x * (1 + on_gpu() * 1e-13);
  particle.mass = x * (1 + on_gpu() * 1e-6f);
  particle.id = 1000000000 + threadIdx.x + (threadIdx.x == 2) * on_gpu();
}
__global__ void divide(View view) { view.data[3] = (view.count - 8.0f) / (1 - on_gpu()); }
__global__ void chase(float **table) { table[0][6] += on_gpu(); }
__global__ void count() { atomicAdd((unsigned long long *)counters + 2, 1 + on_gpu()); }
__global__ void narrow(__half2 *halves, __nv_bfloat162 *brains, float x) {
  *halves = __floats2half2_rn(x + on_gpu() * 0.002f, x + on_gpu());
  *brains = __floats2bfloat162_rn(x + on_gpu(), x + on_gpu() * 0.016f);
}
__global__ void allocate(float **table) { *table = new float; }
__global__ void crash(int *nowhere) { if (!on_gpu()) *nowhere = 1; }

int main() {
  float *floats, **table, last;
  cudaMalloc(&floats, 1024);
  cudaMalloc(&table, sizeof floats);
  cudaMemcpy(table, &floats, sizeof floats, cudaMemcpyDefault);
  same<<<1, 8>>>(floats);
  for (int i = 0; i < 2; i++) scale<<<1, 8>>>(floats, floats + 8);
  cudaMemcpy(&last, floats + 15, sizeof last, cudaMemcpyDefault);
  printf("%g\n", last);
  number<<<1, 4>>>((Particle *)(floats + 16), 2);
  divide<<<1, 1>>>({8, floats});
  chase<<<1, 1>>>(table);
  count<<<2, 3>>>();
  narrow<<<1, 1>>>((__half2 *)floats + 40, (__nv_bfloat162 *)floats + 41, 2);
  crash<<<1, 1>>>(nullptr);
  allocate<<<1, 1>>>(table);
  return cudaDeviceSynchronize();
}
