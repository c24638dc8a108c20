//! CUDA's runtime API. Each program in `tests/cuda_api` prints its `NAME.out` on the CPU and on a GPU alike.
//!
//! Those outputs are what nvcc 13's build prints on an H200, but for `stale_handles`, which is undefined there.

use std::fs;
use std::os::unix::fs::symlink;

use crate::harness::{DEVICES, Run, Sandbox, repository};

/// Each program's name, and the start of each line that Warploom writes to stderr.
macro_rules! programs {
    ($($name:ident: $complaints:expr,)*) => {
        $(#[test] fn $name() { check(stringify!($name), &$complaints) })*
    };
}

programs! {
    allocations: [],
    bad_launches: [
        "kernel `nothing` was not launched: a grid of [1, 65536, 1] blocks",
        "kernel `nothing` was not launched: a block of [1, 1, 65] threads",
        "kernel `nothing` was not launched: a block of 1056 threads exceeds the device's limit of 1024",
        "kernel `bounded` was not launched: a block of 65 threads exceeds the kernel's limit of 64",
        "kernel `sized<3>` was not launched: 50000 bytes of shared memory exceed the limit of 49152",
    ],
    copies: [],
    device_settings: [],
    fault_in_stream: ["kernel `store` failed: illegal"],
    host_function_calls: [],
    host_threads: [],
    lifetime: [],
    random_copies: [],
    stale_handles: ["kernel `nothing` was not launched: its stream was destroyed or never created"],
    stream_order: [],
    variables: [],
}

fn check(name: &str, complaints: &[&str]) {
    let source = repository("crates/cli/tests/cuda_api").join(name).with_extension("cu");
    let text = fs::read_to_string(&source).unwrap();
    let flags = text.lines().next().and_then(|line| line.strip_prefix("// flags:")).unwrap_or_default();
    let expected = fs::read_to_string(source.with_extension("out")).unwrap();
    let sandbox = Sandbox::new();
    for device in *DEVICES {
        let mut command = sandbox.warploom(&format!("run --device {device}"));
        let outcome = command.arg(&source).args(flags.split_whitespace()).outcome();
        assert_eq!((outcome.status, &outcome.stdout), (Some(0), &expected), "on the {device}: {outcome}");
        assert_eq!(outcome.stderr.lines().count(), complaints.len(), "on the {device}: {outcome}");
        for (line, complaint) in outcome.stderr.lines().zip(complaints) {
            assert!(line.starts_with(&format!("warploom: {complaint}")), "on the {device}: {outcome}");
        }
    }
}

#[test]
fn every_declared_function_links_from_c() {
    let read = |name| fs::read_to_string(repository("crates/toolchain/device/cuda").join(name)).unwrap();
    let declarations = read("cuda_runtime_api.h") + &read("cuda_profiler_api.h") + &read("cuda.h") + &read("nvrtc.h");
    let starts = ["cudaError_t ", "CUresult ", "nvrtcResult ", "const char *", "__WL_STREAMED("];
    let rests = declarations.lines().filter_map(|line| starts.iter().find_map(|start| line.strip_prefix(start)));
    let names: Vec<_> = rests.filter_map(|rest| rest.split(['(', ',']).next()).collect();
    assert!(names.len() > 100);
    let program = format!(
        "#include <cuda_runtime.h>\n#include <cuda_profiler_api.h>\n#include <cuda.h>\n#include <nvrtc.h>\n\
         void *functions[] = {{(void *){}}};\n\
         int main(void) {{ return sizeof(struct cudaDeviceProp) != 1032 || sizeof(struct cudaFuncAttributes) != 144; }}\n",
        names.join(", (void *)")
    );
    let sandbox = Sandbox::with(&[("all.c", &program)]);
    sandbox.warploom("run all.c").succeeds();
    sandbox.warploom("run all.c -DCUDA_API_PER_THREAD_DEFAULT_STREAM").succeeds();
}

#[test]
fn a_library_that_is_loaded_again_starts_afresh() {
    let plugin = r#"
        __managed__ int total = START;
        static __global__ void step() { total += START; }
        extern "C" int run() { step<<<1, 1>>>(); cudaDeviceSynchronize(); return total; }"#;
    let host = r#"
        #include <dlfcn.h>
        #include <stdio.h>
        int main(int count, char **paths) {
          for (int i = 1; i < count; i++) {
            void *library = dlopen(paths[i], RTLD_NOW);
            int (*run)(void) = (int (*)(void))dlsym(library, "run"), first = run();
            printf("%d %d;", first, run());
            dlclose(library);
          }
        }"#;
    let sandbox = Sandbox::with(&[("plugin.cu", plugin), ("host.c", host)]);
    for start in [1, 5] {
        sandbox.warploom(&format!("cc -shared -Xcompiler -fPIC -DSTART={start} plugin.cu -o {start}.so")).succeeds();
    }
    for device in *DEVICES {
        let line = format!("run --device {device} host.c -ldl -- ./1.so ./5.so ./1.so");
        assert_eq!(sandbox.warploom(&line).succeeds(), "2 3;10 15;2 3;", "on the {device}");
    }
}

#[test]
fn a_program_from_another_compiler_finds_the_driver_api_and_its_capability() {
    let host = r#"
        #include <dlfcn.h>
        #include <stdio.h>
        int main(void) {
          void *driver = dlopen("libcuda.so.1", RTLD_NOW);
          int major, minor;
          ((int (*)(int))dlsym(driver, "cuInit"))(0);
          ((int (*)(int *, int *, int))dlsym(driver, "cuDeviceComputeCapability"))(&major, &minor, 0);
          printf("%d.%d %d", major, minor, dlopen("libnvrtc.so.12", RTLD_NOW) == driver);
        }"#;
    let sandbox = Sandbox::with(&[("host.c", host)]);
    sandbox.command("gcc").args(["host.c", "-ldl", "-o", "host"]).succeeds();
    assert_eq!(sandbox.warploom("run --capability 7.5 ./host").succeeds(), "7.5 1");
}

#[test]
fn a_cubin_is_a_module_that_the_driver_api_loads() {
    let host = r#"
        #include <cuda.h>
        int main(void) {
          CUcontext context; CUmodule module; CUfunction kernel;
          return cuInit(0) || cuCtxCreate(&context, 0, 0) || cuModuleLoad(&module, "kernel.cubin")
              || cuModuleGetFunction(&kernel, module, "greet") || cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0)
              || cuCtxSynchronize() || cuModuleLoad(&module, "/proc/self/exe") != CUDA_ERROR_NO_BINARY_FOR_GPU;
        }"#;
    let kernel = r#"extern "C" __global__ void greet() { printf("hello"); }"#;
    let sandbox = Sandbox::with(&[("host.c", host), ("kernel.cu", kernel)]);
    sandbox.warploom("cc -cubin kernel.cu").succeeds();
    let outcome = sandbox.warploom("run host.c -lcuda").outcome();
    assert_eq!((outcome.status, &*outcome.stdout), (Some(0), "hello"), "{outcome}");
    assert!(outcome.stderr.contains("holds machine code; give its PTX"), "{outcome}");
}

#[test]
fn an_executable_from_nvcc_is_refused_with_the_remedy() {
    let lookalike = r#"__attribute__((section(".nv_fatbin"))) const unsigned fatbin = 0xba55ed50; int main(void) {}"#;
    let sandbox = Sandbox::with(&[("foreign.c", lookalike)]);
    sandbox.command("gcc").args(["foreign.c", "-o", "foreign"]).succeeds();
    let outcome = sandbox.warploom("run ./foreign").outcome();
    assert_eq!(outcome.status, Some(2));
    assert!(outcome.stderr.contains("built by NVIDIA's nvcc") && outcome.stderr.contains("warploom cc"), "{outcome}");
}

#[test]
fn only_a_whole_driver_that_is_not_warploom_is_used() {
    let program = r#"
        #include <cuda_runtime.h>
        #include <stdio.h>
        int main(void) { int count = 9; cudaError_t error = cudaGetDeviceCount(&count); printf("%d %d", count, error); }"#;
    let sandbox = Sandbox::with(&[("count.c", program), ("empty.c", "int empty;")]);
    sandbox.warploom("cc count.c -o count").succeeds();
    sandbox.warploom("cc -shared -Xcompiler -fPIC empty.c -o libnvidia-ml.so.1").succeeds();
    symlink("libnvidia-ml.so.1", sandbox.path("libnvidia-ptxjitcompiler.so.1")).unwrap();
    let exports = sandbox.warploom("env").succeeds();
    let words = shlex::split(&exports).unwrap();
    let own_library = words.iter().find_map(|word| word.strip_prefix("OCL_ICD_FILENAMES=")).unwrap();

    for (driver, complaint) in [(own_library, "is not installed"), ("libnvidia-ml.so.1", "is too old")] {
        symlink(driver, sandbox.path("libcuda.so.1")).unwrap();
        let mut command = sandbox.command(sandbox.path("count"));
        let outcome = command.env("LD_LIBRARY_PATH", sandbox.path("")).env("WARPLOOM_DEVICE", "gpu").outcome();
        assert_eq!(outcome.stdout, "0 100");
        assert!(
            outcome.stderr.starts_with(&format!("warploom: no GPU can be used: NVIDIA's driver {complaint}")),
            "{outcome}"
        );
        fs::remove_file(sandbox.path("libcuda.so.1")).unwrap();
    }
}
