//! Device code in several files, and the build tools that look for a CUDA toolkit.

use crate::harness::{Run, Sandbox, WARPLOOM, assert_contains};

/// Both files with kernels have a `static` kernel and variable of one name, and the same template.
const FILES: &[(&str, &str)] = &[
    (
        "common.h",
        "extern __managed__ int total;
         extern __constant__ int weight;
         __device__ int scale(int);
         void add_more();
         template <int N> __device__ __noinline__ int times(int value) { return N * value; }",
    ),
    ("scale.cu", "#include \"common.h\"\n__device__ int scale(int value) { return times<2>(value) * weight; }"),
    (
        "more.cu",
        "#include \"common.h\"
         __managed__ int total = 1;
         __constant__ int weight;
         static __device__ int step;
         static __global__ void add() { total += times<2>(step); }
         void add_more() { int value = 500; cudaMemcpyToSymbol(step, &value, sizeof value); add<<<1, 1>>>(); }",
    ),
    (
        "main.cu",
        "#include \"common.h\"
         static __device__ int step = 3;
         __shared__ volatile int staged;
         static __global__ void add() { staged = step; total += scale(staged); }
         int main() {
           int value = 10;
           cudaMemcpyToSymbol(weight, &value, sizeof value);
           add_more();
           add<<<1, 1>>>();
           cudaMemcpyFromSymbol(&value, step, sizeof value);
           printf(\"%d %d\\n\", total, value);
         }",
    ),
];
const OUTPUT: &str = "1061 3\n";

/// Runs a script after `warploom env`, and gives its stdout.
fn in_environment(sandbox: &Sandbox, script: &str) -> String {
    sandbox.command("sh").args(["-ec", &format!("eval \"$(\"$0\" env)\"; {script}"), WARPLOOM]).succeeds()
}

#[test]
fn device_code_links_across_objects_and_libraries() {
    let sandbox = Sandbox::with(FILES);
    let script = "nvcc -dc -Xcompiler -fPIC main.cu more.cu scale.cu
        nvcc -lib more.o scale.o -o libparts.a
        nvcc -dlink main.o -L. -lparts -o link.o
        g++ main.o link.o -L. -lparts -L/usr/local/cuda/lib64 -lcudart -o static
        nvcc -shared main.o more.o scale.o -o libwhole.so
        g++ ./libwhole.so -o shared
        ./static && ./shared";
    assert_eq!(in_environment(&sandbox, script), OUTPUT.repeat(2));
    assert_eq!(sandbox.warploom("check main.o more.o scale.o").outcome().stdout, OUTPUT);
    assert_contains(&sandbox.warploom("cc main.o more.o").is_refused(), "__device__ scale(int)");
    assert_contains(&sandbox.warploom("cc -c main.cu").is_refused(), "-rdc=true");
}

#[test]
fn cmake_finds_the_language_and_the_toolkit() {
    let sandbox = Sandbox::with(FILES);
    sandbox.write("count.cpp", "#include <cuda_runtime.h>\nint main() { int n; return cudaGetDeviceCount(&n); }");
    sandbox.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.20)
         project(parts CXX CUDA)
         find_package(CUDAToolkit 12 REQUIRED)
         set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
         add_library(parts STATIC more.cu scale.cu)
         add_executable(main main.cu)
         target_link_libraries(main parts)
         add_executable(count count.cpp)
         target_link_libraries(count CUDA::cudart)",
    );
    let script = "cmake -B build . > log && cmake --build build > log && build/count";
    in_environment(&sandbox, script);
    assert_eq!(sandbox.command(sandbox.path("build/main")).succeeds(), OUTPUT);
}

#[test]
fn flags_for_gcc_and_for_running_are_accepted() {
    let program = "int main(int count, char **words) { int unused; printf(\"%d %s\", count, words[2]); }";
    let sandbox = Sandbox::with(&[("echo.cu", program)]);
    let script = "mkdir out; nvcc -arch=sm_$(__nvcc_device_query) -Xcompiler -fno-gnu-unique,-Wall,-Werror \
        echo.cu -odir out -run -run-args a,b 2> log; test -x out/a.out; nvcc --list-gpu-code";
    assert_eq!(in_environment(&sandbox, script), "3 bsm_80\n");
}

#[test]
fn check_finds_a_missing_edge_in_a_graph() {
    let program = "__global__ void step(int *word) { ++*word; }
        int main(int with_edge, char **) {
          int *word; cudaGraph_t graph; cudaGraphNode_t first, second; cudaGraphExec_t executable;
          cudaMalloc(&word, 4);
          cudaMemset(word, 0, 4);
          void *arguments[] = {&word};
          const cudaKernelNodeParams parameters = {(void *)step, 1, 1, 0, arguments};
          cudaGraphCreate(&graph, 0);
          cudaGraphAddKernelNode(&first, graph, 0, 0, &parameters);
          cudaGraphAddKernelNode(&second, graph, &first, with_edge - 1, &parameters);
          cudaGraphInstantiate(&executable, graph);
          step<<<1, 1>>>(word);
          for (int launch = 0; launch < 2; launch++) cudaGraphLaunch(executable, 0);
          step<<<1, 1>>>(word);
          return cudaFree(word);
        }";
    let sandbox = Sandbox::with(&[("edge.cu", program)]);
    assert_contains(&sandbox.warploom("check edge.cu -- edge").outcome().stderr, "no findings");
    assert_contains(&sandbox.warploom("check edge.cu").outcome().stderr, "race");
}
