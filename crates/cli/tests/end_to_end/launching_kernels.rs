//! Kernels that launch kernels: across files, under the checker, and what the compiler says of older forms.

use crate::harness::{Run, Sandbox, assert_contains};

const MAIN: &str = r#"#include <cstdio>
__global__ void other(int *values);
static __global__ void step(int *values) { values[threadIdx.x] += 1; }
__global__ void parent(int *values) {
  values[0] = 1, values[1] = 2;
  step<<<1, 2>>>(values);
  other<<<1, 1>>>(values);
}
int main() {
  int *values;
  cudaMallocManaged(&values, 8);
  parent<<<1, 1>>>(values);
  cudaDeviceSynchronize();
  printf("%d %d\n", values[0], values[1]);
  return cudaFree(values);
}"#;
const OTHER: &str = "static __global__ void step(int *values) { values[threadIdx.x] *= 10; }
__global__ void other(int *values) { step<<<1, 2>>>(values); }";

#[test]
fn a_child_may_be_in_another_file_and_races_with_no_parent() {
    let sandbox = Sandbox::with(&[("main.cu", MAIN), ("other.cu", OTHER)]);
    let outcome = sandbox.warploom("check -rdc=true main.cu other.cu -lcudadevrt").outcome();
    assert_eq!(outcome.stdout, "20 30\n");
    assert_contains(&outcome.stderr, "no findings");
}

#[test]
fn what_does_not_compile_has_its_remedy() {
    let waiting = "__global__ void waits() { cudaDeviceSynchronize(); }";
    let sandbox = Sandbox::with(&[("other.cu", OTHER), ("waits.cu", waiting)]);
    assert_contains(&sandbox.warploom("cc -ptx other.cu").is_refused(), "compile with -rdc=true");
    assert_contains(&sandbox.warploom("cc -ptx -rdc=true waits.cu").is_refused(), "cudaStreamTailLaunch");
}
