// Heat spreads over a plate that is cut into slabs of rows, one for each device of each rank. After each step,
// neighbouring slabs exchange their edge rows: by a peer copy within a rank, and by MPI between ranks.
// The result has the same bits however the plate is cut. docs/clusters.md shows how to run it.
#include <mpi.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <utility>
#include <vector>

const int WIDTH = 256, HEIGHT = 250, STEPS = 50;

#define CHECK(call) check(call, #call)

void check(cudaError_t status, const char *call) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "%s: %s\n", call, cudaGetErrorString(status));
  MPI_Abort(MPI_COMM_WORLD, 1);
}

// Rows 1 to `rows` are the slab's own. Rows 0 and `rows + 1` are its halo: copies of its neighbours' edges.
struct Slab {
  int device, first_row, rows;
  float *now, *next;

  float *row(int index) const { return now + index * WIDTH; }
};

__global__ void heat(float *now, int first_row) {
  int x = threadIdx.x, y = blockIdx.x;
  now[(y + 1) * WIDTH + x] = (x * 7 + (first_row + y) * 13) % 101;
}

__global__ void step(const float *now, float *next) {
  int x = threadIdx.x, i = (blockIdx.x + 1) * WIDTH + x;
  float left = x > 0 ? now[i - 1] : 0, right = x < WIDTH - 1 ? now[i + 1] : 0;
  next[i] = 0.2f * (now[i] + left + right + now[i - WIDTH] + now[i + WIDTH]);
}

Slab make_slab(int device, int index, int slabs) {
  Slab slab = {device, HEIGHT * index / slabs, HEIGHT * (index + 1) / slabs - HEIGHT * index / slabs};
  CHECK(cudaSetDevice(device));
  for (float **data : {&slab.now, &slab.next}) {
    CHECK(cudaMalloc(data, (slab.rows + 2) * WIDTH * sizeof(float)));
    // Beyond the plate it is cold.
    if (index == 0) CHECK(cudaMemset(*data, 0, WIDTH * sizeof(float)));
    if (index == slabs - 1) CHECK(cudaMemset(*data + (slab.rows + 1) * WIDTH, 0, WIDTH * sizeof(float)));
  }
  heat<<<slab.rows, WIDTH>>>(slab.now, slab.first_row);
  return slab;
}

void exchange(const std::vector<Slab> &slabs, int rank, int ranks) {
  const size_t bytes = WIDTH * sizeof(float);
  for (size_t i = 1; i < slabs.size(); i++) {
    const Slab &upper = slabs[i - 1], &lower = slabs[i];
    CHECK(cudaMemcpyPeer(lower.row(0), lower.device, upper.row(upper.rows), upper.device, bytes));
    CHECK(cudaMemcpyPeer(upper.row(upper.rows + 1), upper.device, lower.row(1), lower.device, bytes));
  }
  // MPI takes the device pointers, but knows nothing of streams.
  for (const Slab &slab : slabs) {
    CHECK(cudaSetDevice(slab.device));
    CHECK(cudaDeviceSynchronize());
  }
  const Slab &top = slabs.front(), &bottom = slabs.back();
  int above = rank > 0 ? rank - 1 : MPI_PROC_NULL, below = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL;
  MPI_Sendrecv(top.row(1), WIDTH, MPI_FLOAT, above, 0, bottom.row(bottom.rows + 1), WIDTH, MPI_FLOAT, below, 0,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Sendrecv(bottom.row(bottom.rows), WIDTH, MPI_FLOAT, below, 1, top.row(0), WIDTH, MPI_FLOAT, above, 1,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

// Every bit and its place count, but not the order of the sum.
uint64_t checksum(const Slab &slab) {
  std::vector<uint32_t> bits(slab.rows * WIDTH);
  CHECK(cudaMemcpy(bits.data(), slab.row(1), bits.size() * sizeof(float), cudaMemcpyDeviceToHost));
  uint64_t sum = 0, place = slab.first_row * WIDTH;
  for (uint32_t cell : bits) sum += cell * (2 * place++ + 1) * 0x9e3779b97f4a7c15;
  return sum;
}

int main(int argc, char **argv) {
  int rank, ranks, devices;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  CHECK(cudaGetDeviceCount(&devices));

  std::vector<Slab> slabs;
  for (int device = 0; device < devices; device++)
    slabs.push_back(make_slab(device, rank * devices + device, ranks * devices));
  for (int time = 0; time < STEPS; time++) {
    exchange(slabs, rank, ranks);
    for (Slab &slab : slabs) {
      CHECK(cudaSetDevice(slab.device));
      step<<<slab.rows, WIDTH>>>(slab.now, slab.next);
      CHECK(cudaGetLastError());
      std::swap(slab.now, slab.next);
    }
  }

  uint64_t own = 0, all = 0;
  for (const Slab &slab : slabs) {
    CHECK(cudaSetDevice(slab.device));
    own += checksum(slab);
    CHECK(cudaFree(slab.now));
    CHECK(cudaFree(slab.next));
  }
  MPI_Reduce(&own, &all, 1, MPI_UINT64_T, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0) printf("slabs: %d, checksum: %016llx\n", ranks * devices, (unsigned long long)all);
  MPI_Finalize();
}
