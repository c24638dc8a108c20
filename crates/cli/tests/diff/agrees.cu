// Each launch gives the same on both devices, and must take effect once.
#include <atomic>
#include <cooperative_groups.h>
#include <cstdio>

struct Node { Node *next; int *value; };
struct Shape { __device__ virtual int corners() const = 0; };
struct Square : Shape { __device__ int corners() const override { return 4; } };

__device__ int total = 100, *to_total = &total;
__constant__ int weights[2] = {1, 2};
__managed__ int launches = 10;

__device__ bool on_gpu() {
  unsigned multiprocessors;
  asm("mov.u32 %0, %%nsmid;" : "=r"(multiprocessors));
  return multiprocessors > 1;
}

__global__ void walk(Node *node) {
  for (; node; node = node->next) *node->value += weights[1];
  *to_total += 1;
  printf("launch %d\n", ++launches);
}
__global__ void point_at_total(int **pointer) { *pointer = &total; }
__global__ void count_from_one(int *array) { array[threadIdx.x + 1] += 1; }
__global__ void build(void *room) { new (room) Square; }
__global__ void ask(const Shape *shape, int *out) { *out += shape->corners(); }
__global__ void sample(cudaTextureObject_t texture, int *out) { *out += tex1Dfetch<int>(texture, 1); }
__global__ void meet(int *out) {
  if (blockIdx.x == 0) *out += 1;
  cooperative_groups::this_grid().sync();
  if (blockIdx.x == 3) *out *= 2;
}

__global__ void round_differently(float *singles, double *doubles, float x) {
  __shared__ float passed_on[2];
  passed_on[threadIdx.x] = x * (on_gpu() ? 1.00001f : 1.0f);
  __syncthreads();
  singles[threadIdx.x] = passed_on[1 - threadIdx.x];
  singles[2] = __int_as_float(on_gpu() ? 0x7fffffff : 0xffc00000);
  *doubles = x * (on_gpu() ? 1 + 1e-12 : 1.0);
}

template <class T> T *zeroed(int count) {
  T *array;
  cudaMalloc(&array, count * sizeof(T));
  cudaMemset(array, 0, count * sizeof(T));
  return array;
}

int read(const int *address) {
  int value = -1;
  cudaMemcpy(&value, address, sizeof value, cudaMemcpyDefault);
  return value;
}

int main() {
  int *plain = zeroed<int>(4), *managed, *pinned, *variable;
  cudaMallocManaged(&managed, sizeof(int));
  cudaMallocHost(&pinned, sizeof(int));
  cudaGetSymbolAddress((void **)&variable, total);
  *managed = *pinned = 0;
  Node *nodes = zeroed<Node>(4), list[] = {{nodes + 1, plain}, {nodes + 2, managed}, {nodes + 3, pinned}, {0, variable}};
  cudaMemcpy(nodes, list, sizeof list, cudaMemcpyDefault);
  walk<<<1, 1>>>(nodes);
  int five = 5;
  cudaMemcpyToSymbol(weights, &five, sizeof five, sizeof(int));
  walk<<<1, 1>>>(nodes);
  cudaDeviceSynchronize();
  printf("walked: %d %d %d %d\n", read(plain), *managed, *pinned, read(variable));

  int **pointer = zeroed<int *>(1), *stored;
  point_at_total<<<1, 1>>>(pointer);
  cudaMemcpy(&stored, pointer, sizeof stored, cudaMemcpyDefault);
  count_from_one<<<1, 4>>>(plain - 1);
  printf("pointers: %d %d\n", stored == variable, read(plain));

  Square *square = zeroed<Square>(1);
  int *out = zeroed<int>(1);
  build<<<1, 1>>>(square);
  ask<<<1, 1>>>(square, out);
  cudaResourceDesc resource = {cudaResourceTypeLinear};
  resource.res.linear = {plain, cudaCreateChannelDesc<int>(), 4 * sizeof(int)};
  cudaTextureDesc sampling = {};
  cudaTextureObject_t texture;
  cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
  sample<<<1, 1>>>(texture, out);
  void *arguments[] = {&out};
  cudaLaunchCooperativeKernel((void *)meet, 4, 1, arguments);
  printf("summed: %d\n", read(out));

  static std::atomic<bool> is_launched;
  float *singles = zeroed<float>(3);
  double *doubles = zeroed<double>(1);
  cudaLaunchHostFunc(0, [](void *) { while (!is_launched); }, nullptr);
  round_differently<<<1, 2>>>(singles, doubles, 3);
  is_launched = true;
  return cudaDeviceSynchronize();
}
