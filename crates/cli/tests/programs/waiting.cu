// Threads that wait for others of their warp, their block and their grid.
#include "expect.h"

__device__ int read(const int *flag) { return *(const volatile int *)flag; }

// Each lane takes the lock in a different round of the loop, with a private array that must survive the wait.
__global__ void locks(int *lock, int *sums, int rounds) {
  int own[4];
  for (int k = 0; k < 4; k++) own[(k + threadIdx.x) % 4] = k;
  for (int round = 0; round < rounds; round++) {
    while (atomicCAS(lock, 0, 1) != 0) {}
    __threadfence();
    sums[round] += own[(round + threadIdx.x) % 4] + 1;
    __threadfence();
    atomicExch(lock, 0);
  }
}

// Every thread reads the counter at one address, yet gets a value of its own.
__global__ void tickets(int *taken) {
  __shared__ int lock, next;
  if (threadIdx.x == 0) lock = next = 0;
  __syncthreads();
  while (atomicExch(&lock, 1) != 0) {}
  __threadfence_block();
  const int ticket = next++;
  __threadfence_block();
  atomicExch(&lock, 0);
  __syncthreads();
  taken[ticket]++;
}

// Each thread waits for the one after it, even in the next block, and the warp has to be whole again afterwards.
__global__ void backwards(int *chain, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  int place = 1;
  if (i + 1 < count) {
    while ((place = read(chain + i + 1)) == 0) {}
    place++;
  }
  atomicExch(chain + i, place);
  const int half = threadIdx.x & 16 ? 0xffff0000 : 0xffff;
  EXPECT(__shfl_xor_sync(half, place, 1) == count - (i ^ 1));
  EXPECT(__shfl_xor_sync(~0u, place, 16) == count - (i ^ 16));
}

// One thread polls, and the block loops around a barrier until the last block has started.
__global__ void told(int *flag) {
  __shared__ int seen, mark;
  if (threadIdx.x == 0) mark = blockIdx.x;
  if (blockIdx.x == gridDim.x - 1) atomicExch(flag, 1);
  do {
    __syncthreads();
    if (threadIdx.x == 0) seen = read(flag);
    __syncthreads();
  } while (!seen);
  EXPECT(mark == blockIdx.x);
}

// A scan in one pass, in which a warp looks back over the sums of earlier blocks. A sum's lowest bits say what it is.
__global__ void look_back(int *sums, int *prefixes) {
  enum { MISSING, OWN, TOTAL };
  const int own = blockIdx.x + 1;
  __shared__ int before;
  if (threadIdx.x < 32) {
    if (threadIdx.x == 0) atomicExch(sums + blockIdx.x, own << 2 | OWN);
    int sum = 0;
    for (int block = blockIdx.x - 1 - threadIdx.x, totals = 0; !totals; block -= 32) {
      int found;
      do found = block < 0 ? TOTAL : read(sums + block);
      while (__any_sync(~0u, found == MISSING));
      totals = __ballot_sync(~0u, (found & 3) == TOTAL);
      sum += __reduce_add_sync(~0u, totals && threadIdx.x >= __ffs(totals) ? 0 : found >> 2);
    }
    if (threadIdx.x == 0) atomicExch(sums + blockIdx.x, (sum + own) << 2 | TOTAL), before = sum;
  }
  __syncthreads();
  if (threadIdx.x == blockDim.x - 1) prefixes[blockIdx.x] = before;
}

// The last two warps feed the first two through a pair of buffers. Some lanes of a reader end before the others.
__global__ void pipeline(int *sums, int rounds) {
  enum { FULL = 1, EMPTY = 3 };
  __shared__ int buffers[2][64];
  const int lane = threadIdx.x % 64;
  int sum = 0;
  for (int round = 0; round < rounds; round++) {
    const int side = round % 2;
    if (threadIdx.x >= 64) {
      if (round >= 2) asm volatile("bar.sync %0, 128;" ::"r"(EMPTY + side) : "memory");
      buffers[side][lane] = round * lane;
      asm volatile("bar.arrive %0, 128;" ::"r"(FULL + side) : "memory");
    } else {
      if (lane == 7 && round == 3) return;
      asm volatile("bar.sync %0, 128;" ::"r"(FULL + side) : "memory");
      sum += buffers[side][63 - lane];
      asm volatile("bar.arrive %0, 128;" ::"r"(EMPTY + side) : "memory");
    }
  }
  if (threadIdx.x < 64) sums[blockIdx.x * 64 + lane] = sum;
}

int main() {
  int *sums = managed<int>(4), *taken = managed<int>(100), *chain = managed<int>(20 * 64), *flag = managed<int>();
  int *prefixes = managed<int>(300), *fed = managed<int>(3 * 64);
  locks<<<5, 70>>>(managed<int>(), sums, 4);
  tickets<<<1, 100>>>(taken);
  backwards<<<20, 64>>>(chain, 20 * 64);
  told<<<40, 48>>>(flag);
  look_back<<<300, 96>>>(managed<int>(300), prefixes);
  pipeline<<<3, 128>>>(fed, 9);
  const int status = finish();
  for (int round = 0; round < 4; round++) EXPECT(sums[round] == 5 * 70 * (round + 1));
  for (int i = 0; i < 100; i++) EXPECT(taken[i] == 1);
  for (int i = 0; i < 20 * 64; i++) EXPECT(chain[i] == 20 * 64 - i);
  for (int i = 0; i < 300; i++) EXPECT(prefixes[i] == i * (i + 1) / 2);
  for (int i = 0; i < 3 * 64; i++) EXPECT(fed[i] == (i % 64 == 7 ? 0 : 36 * (63 - i % 64)));
  return status;
}
