// Every shape and type of wmma, and ldmatrix, movmatrix and mma in inline PTX. Small integers keep all sums exact.
#include <mma.h>

#include "expect.h"

using namespace nvcuda::wmma;

__host__ __device__ int left(int row, int k) { return (row * 5 + k * 3) % 7 - 3; }
__host__ __device__ int right(int k, int column) { return (k * 7 + column) % 5 - 2; }

__host__ __device__ int product(int row, int column, int depth) {
  int sum = 0;
  for (int k = 0; k < depth; k++) sum += left(row, k) * right(k, column);
  return sum;
}

// A is stored by rows, and B and the result by columns.
template <int M, int N, int K, class T, class Stored, class Sum> __global__ void multiply(const Stored *a, const Stored *b, Sum *c) {
  fragment<matrix_a, M, N, K, T, row_major> fa;
  fragment<matrix_b, M, N, K, T, col_major> fb;
  fragment<accumulator, M, N, K, Sum> sum;
  fill_fragment(sum, 1);
  load_matrix_sync(fa, a, K);
  load_matrix_sync(fb, b, K);
  mma_sync(sum, fa, fb, sum);
  store_matrix_sync(c, sum, M, mem_col_major);
}

template <int M, int N, int K, class T, class Sum, class Stored = T> void check() {
  Stored *a = managed<Stored>(M * K), *b = managed<Stored>(K * N);
  Sum *c = managed<Sum>(M * N);
  for (int i = 0; i < M * K; i++) a[i] = left(i / K, i % K);
  for (int i = 0; i < K * N; i++) b[i] = right(i % K, i / K);
  multiply<M, N, K, T><<<1, 32>>>(a, b, c);
  cudaDeviceSynchronize();
  int wrong = 0;
  for (int i = 0; i < M * N; i++) wrong += int(c[i]) != 1 + product(i % M, i / M, K);
  EXPECT(wrong == 0);
}

// Row r of `words` starts with r words of ones, or all four.
__global__ void sub_byte() {
  using namespace experimental;
  __shared__ unsigned words[8][8];
  __shared__ int sums[2][8][8];
  words[threadIdx.x / 4][threadIdx.x % 4] = threadIdx.x % 4 < threadIdx.x / 4 ? ~0u : 0;
  fragment<matrix_a, 8, 8, 32, experimental::precision::s4, row_major> nibbles;
  fragment<matrix_b, 8, 8, 32, experimental::precision::s4, col_major> threes;
  fragment<matrix_a, 8, 8, 128, experimental::precision::b1, row_major> rows;
  fragment<matrix_b, 8, 8, 128, experimental::precision::b1, col_major> columns;
  fragment<accumulator, 8, 8, 32, int> sum;
  fragment<accumulator, 8, 8, 128, int> differences;
  fill_fragment(threes, 3), fill_fragment(sum, 0), fill_fragment(differences, 0);
  load_matrix_sync(nibbles, words, 64), load_matrix_sync(rows, words, 256), load_matrix_sync(columns, words, 256);
  mma_sync(sum, nibbles, threes, sum);
  bmma_sync(differences, rows, columns, differences, bmmaBitOpXOR);
  store_matrix_sync(*sums[0], sum, 8, mem_row_major), store_matrix_sync(*sums[1], differences, 8, mem_row_major);
  EXPECT(sums[0][2][5] == -48 && sums[0][7][0] == -96 && sums[1][1][3] == 64 && sums[1][4][7] == 0);
}

// Both factors are stored by rows, so B is transposed as it is loaded.
__global__ void by_hand() {
  __shared__ __align__(16) half a[16][8], b[8][8];
  const int lane = threadIdx.x, row = lane / 4, column = lane % 4 * 2;
  for (int i = lane; i < 16 * 8; i += 32) a[i / 8][i % 8] = left(i / 8, i % 8);
  for (int i = lane; i < 8 * 8; i += 32) b[i / 8][i % 8] = right(i / 8, i % 8);
  __syncwarp();
  unsigned fa[2], fb, moved, sum[2];
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0,%1}, [%2];"
               : "=r"(fa[0]), "=r"(fa[1]) : "r"(unsigned(__cvta_generic_to_shared(a[lane % 16]))) : "memory");
  asm volatile("ldmatrix.sync.aligned.m8n8.x1.trans.b16 {%0}, [%1];" : "=r"(fb) : "l"(b[lane % 8]) : "memory");
  asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(moved) : "r"(*(unsigned *)&b[row][column]));
  asm volatile("mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 {%0,%1}, {%2,%3}, {%4}, {%5,%5};"
               : "=r"(sum[0]), "=r"(sum[1]) : "r"(fa[0]), "r"(fa[1]), "r"(fb), "r"(0));
  const half *got = (const half *)sum;
  EXPECT(moved == fb && int(got[1]) == product(row, column + 1, 8) && int(got[2]) == product(row + 8, column, 8));

  int nibbles[2], bits[2];
  asm volatile("mma.sync.aligned.m8n8k32.row.col.satfinite.s32.s4.u4.s32 {%0,%1}, {%2}, {%2}, {%3,%4};"
               : "=r"(nibbles[0]), "=r"(nibbles[1]) : "r"(~0u), "r"(0), "r"(INT_MIN + 1));
  asm volatile("mma.sync.aligned.m8n8k128.row.col.s32.b1.b1.s32.xor.popc {%0,%1}, {%2}, {%3}, {%3,%3};"
               : "=r"(bits[0]), "=r"(bits[1]) : "r"(0xf1), "r"(1));
  EXPECT(nibbles[0] == -32 * 15 && nibbles[1] == INT_MIN && bits[0] == 17 && bits[1] == 17);
}

int main() {
  check<16, 16, 16, half, float>();
  check<32, 8, 16, half, half>();
  check<8, 32, 16, __nv_bfloat16, float>();
  check<16, 16, 16, signed char, int>();
  check<16, 16, 8, precision::tf32, float, float>();
  check<8, 8, 4, double, double>();
  sub_byte<<<1, 32>>>();
  by_hand<<<1, 32>>>();
  return finish();
}
