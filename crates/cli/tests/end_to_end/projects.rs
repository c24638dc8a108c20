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
         static __global__ void add() { total += scale(step); }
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
    let script = "cmake -B build . > log && cmake --build build > log && build/count && build/main";
    assert_eq!(in_environment(&sandbox, script), OUTPUT);
}
