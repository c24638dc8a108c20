// Commits the fault that its argument names, then prints the error of that and of a later call.
#include <cstdio>
#include <cstring>

__global__ void store_one(int *p) { *p = 1; }
__global__ void give_up() { __trap(); }
__global__ void spin(volatile int *p) {
  for (unsigned odd = 1; odd != 0; odd += 2) *p = odd;
}

__device__ __noinline__ int descend(volatile int *above) {
  volatile int here = *above + 1;
  return here < 0 ? 0 : descend(&here) + here;
}
__global__ void recurse(int *p) { *p = descend(p); }

int main(int, char *argv[]) {
  const auto is = [=](const char *name) { return strcmp(argv[1], name) == 0; };
  int onHost, *zero, *more;
  cudaMalloc(&zero, sizeof(int));
  cudaMemset(zero, 0, sizeof(int));

  if (is("wild")) store_one<<<1, 64>>>(nullptr);
  if (is("recursion")) recurse<<<1, 1>>>(zero);
  if (is("trap")) give_up<<<4, 64>>>();
  if (is("endless")) spin<<<4, 64>>>(zero);
  if (is("launch")) store_one<<<1, 2048>>>(zero);
  if (is("allocation")) cudaMalloc(&more, 128 << 20);
  if (is("host")) store_one<<<1, 1>>>(&onHost);

  cudaDeviceSynchronize();
  const cudaError_t first = cudaGetLastError();
  printf("%s %s\n", cudaGetErrorName(first), cudaGetErrorName(cudaMemset(zero, 0, sizeof(int))));
}
