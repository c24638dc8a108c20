// Reverses an array through shared memory, and lacks a barrier:  warploom check reverse.cu
__global__ void reverse(int *data) {
  __shared__ int tile[256];
  tile[threadIdx.x] = data[threadIdx.x];
  data[threadIdx.x] = tile[255 - threadIdx.x];
}

int main() {
  int *data;
  cudaMallocManaged(&data, 256 * sizeof(int));
  for (int i = 0; i < 256; i++) data[i] = i;
  reverse<<<1, 256>>>(data);
  return cudaFree(data);
}
