// Each rank passes a large device buffer to the next, and the odd ranks then overrun it.
#include <mpi.h>

#include <cassert>

const int N = 1 << 16;

__global__ void increment(int *data, int last) { data[threadIdx.x ? last : 0] += 1; }

int main(int argc, char **argv) {
  int rank, ranks, *sent, *received, last;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  cudaMalloc(&sent, N * sizeof(int));
  cudaMalloc(&received, N * sizeof(int));
  cudaMemset(sent, rank, N * sizeof(int));
  cudaDeviceSynchronize();
  int before = (rank + ranks - 1) % ranks;
  MPI_Sendrecv(sent, N, MPI_INT, (rank + 1) % ranks, 0, received, N, MPI_INT, before, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
  increment<<<1, 2>>>(received, N - 1 + rank % 2);
  cudaMemcpy(&last, received, sizeof last, cudaMemcpyDeviceToHost);
  assert(last == before * 0x01010101 + 1);
  cudaFree(sent);
  cudaFree(received);
  MPI_Finalize();
}
