//! A CUDA program of any length, for measuring how compile time grows.

use fastrand::Rng;

const VARIABLES: usize = 8;

/// A program whose kernel has this many branching statements. It checks the kernel against the same code on the host.
pub fn branching_cuda_source(seed: u64, statements: usize) -> String {
    let rng = &mut Rng::with_seed(seed);
    let statement = |_| {
        let [a, b, c] = std::array::from_fn(|_| rng.usize(..VARIABLES));
        let (bit, factor, cell) = (1u32 << rng.u8(..12), rng.u32(1..1000) * 2 + 1, rng.usize(..4));
        // The store keeps the compiler from turning the branch into a select.
        format!(
            "  if (v{a} & {bit}u) v{b} = v{b} * {factor}u + v{c}; else own[{cell} * Threads] += v{c} += v{a} >> 3;\n"
        )
    };
    let body: String = (0..statements).map(statement).collect();
    let declarations: String =
        (0..VARIABLES).map(|index| format!("  unsigned v{index} = t * {}u + {index};\n", 2 * index + 1)).collect();
    let sum: String = (0..VARIABLES).map(|index| format!(" + v{index}")).collect();
    format!(
        r#"#include <cstdio>
#include <cstring>
const unsigned Threads = 1 << 14;

__host__ __device__ inline void work(unsigned t, unsigned* own) {{
{declarations}{body}  *own = *own{sum};
}}

__global__ void kernel(unsigned* cells) {{
  unsigned t = blockIdx.x * blockDim.x + threadIdx.x;
  work(t, cells + t);
}}

int main() {{
  static unsigned expected[4 * Threads], got[4 * Threads];
  unsigned* cells;
  cudaMalloc(&cells, sizeof got);
  cudaMemset(cells, 0, sizeof got);
  kernel<<<Threads / 256, 256>>>(cells);
  cudaMemcpy(got, cells, sizeof got, cudaMemcpyDeviceToHost);
  for (unsigned t = 0; t < Threads; t++) work(t, expected + t);
  bool right = memcmp(got, expected, sizeof got) == 0;
  puts(right ? "right" : "wrong");
  return !right;
}}
"#
    )
}
