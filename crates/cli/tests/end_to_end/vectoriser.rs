//! What `--explain` says of common kernels, which is also what decides their speed.

use crate::harness::{Run, Sandbox, assert_contains};

/// Launches `kernel(a, b, c, 64)` on zeroed buffers, and returns the explanation.
fn explain(kernel: &str, block: &str) -> String {
    let main = format!(
        "int main() {{
           float* p;
           cudaMalloc(&p, 3 << 20);
           cudaMemset(p, 0, 3 << 20);
           kernel<<<4, dim3({block})>>>(p, p + (1 << 18), p + (2 << 18), 64);
           return cudaDeviceSynchronize();
         }}"
    );
    let source = format!("__global__ void kernel(float* a, float* b, float* c, int n) {{\n{kernel}\n}}\n{main}");
    let outcome = Sandbox::with(&[("main.cu", &source)]).warploom("run --explain main.cu").outcome();
    assert_eq!(outcome.status, Some(0), "{outcome}");
    outcome.stderr
}

#[track_caller]
fn assert_only_vectors(explanation: &str) {
    assert_contains(explanation, "compiled, gang width");
    assert!(explanation.lines().count() == 1 && !explanation.ends_with("width 1\n"), "{explanation}");
}

#[test]
fn the_type_of_an_index_makes_no_gather() {
    for index in ["int", "unsigned", "size_t", "long"] {
        let kernel = format!(
            "{index} i = blockIdx.x * blockDim.x + threadIdx.x;
             if (i > 0 && i < n - 1) c[i] = a[i - 1] + b[i + 1];"
        );
        assert_only_vectors(&explain(&kernel, "96"));
    }
}

#[test]
fn rows_and_columns_from_one_index_make_no_gather() {
    for width in ["n", "1000"] {
        let kernel = format!(
            "int i = blockIdx.x * blockDim.x + threadIdx.x, row = i / {width}, column = i % {width};
             float sum = 0;
             for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
             c[i] = sum;"
        );
        assert_only_vectors(&explain(&kernel, "128"));
    }
}

#[test]
fn gangs_run_along_whichever_axis_is_contiguous() {
    for (row, column, block) in [("y", "x", "16, 16"), ("x", "y", "16, 16"), ("y", "x", "14, 10")] {
        let kernel = format!(
            "int row = threadIdx.{row}, column = threadIdx.{column};
             float sum = 0;
             for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
             c[(blockIdx.x * 16 + row) * n + column] = sum;"
        );
        assert_only_vectors(&explain(&kernel, block));
    }
}

#[test]
fn a_gather_and_a_scalar_loop_have_their_line_and_cause() {
    let gather = explain("int i = threadIdx.x;\nc[i] = sqrtf(a[((int*)b)[i]]);", "64");
    assert_contains(&gather, "main.cu:3: gather: the address depends on data");
    let sparse = "int *starts = (int*)b, i = threadIdx.x; float sum = 0;
                  for (int k = starts[i]; k < starts[i + 1]; k++) sum += c[n + k] * a[starts[n + k]];
                  c[i] = sum;";
    assert_contains(&explain(sparse, "64"), "main.cu:3: scalar loop");
}

#[test]
fn recursion_and_waits_are_compiled_and_a_wait_in_recursion_is_not() {
    let recursive = "struct F { static __device__ int of(int n) { return n < 2 ? n : of(n - 1) * 3 ^ of(n - 2); } };
                     c[threadIdx.x] = F::of(threadIdx.x % 9);";
    assert_contains(&explain(recursive, "32"), "compiled");
    let search = "for (int i = threadIdx.x; i < n && !*(volatile int*)c; i += 32) if (a[i] > 1) c[0] = 1;";
    assert_contains(&explain(search, "32"), "compiled");
    let wait = "if (threadIdx.x == 1) atomicExch((int*)a, 1);\nwhile (*(volatile int*)a == 0) {}";
    assert_contains(&explain(wait, "32"), "compiled");
    let both = "struct F { static __device__ int of(volatile int* p, int n) {
                  while (*p) {}
                  return n < 2 ? n : of(p, n - 1) * 3 ^ of(p, n - 2);
                } };
                c[threadIdx.x] = F::of((int*)a, threadIdx.x % 9);";
    assert_contains(&explain(both, "32"), "interpreted, because a thread waits for another in a recursive function");
}

#[test]
fn a_loop_keeps_its_vectors_across_a_named_barrier() {
    let kernel = r#"for (int k = 0; k < n; k++) {
                      c[k * n + threadIdx.x] = a[k * n + threadIdx.x];
                      asm volatile("bar.sync %0, 64;" :: "r"(1 + threadIdx.x / 64) : "memory");
                    }"#;
    assert_only_vectors(&explain(kernel, "128"));
}
