//! cuBLAS, cuFFT and cuRAND, through the programs in `tests/libraries`. Most check themselves, and print nothing.

use std::process::Command;

use crate::harness::{Run, Sandbox, assert_contains, repository};

fn command(sandbox: &Sandbox, verb: &str, program: &str) -> Command {
    let mut command = sandbox.warploom(verb);
    command.arg(repository("crates/cli/tests/libraries").join(program));
    // An odd number of threads cuts the work unevenly, on any machine.
    command.args(["-lcublas", "-lcublasLt", "-lcufft", "-lcurand"]).env("WARPLOOM_THREADS", "3");
    command
}

/// On the CPU, and on a stand-in for a GPU, whose calls are staged through the host.
fn is_silent(program: &str) {
    let sandbox = Sandbox::new();
    assert_eq!(command(&sandbox, "run", program).succeeds(), "");
    if cfg!(debug_assertions) {
        assert_eq!(command(&sandbox, "run", program).env("WARPLOOM_TEST_GPUS", "1").succeeds(), "");
    }
}

macro_rules! silent_programs {
    ($($name:ident.$extension:ident)*) => {$(
        #[test]
        fn $name() {
            is_silent(concat!(stringify!($name), ".", stringify!($extension)));
        }
    )*};
}

silent_programs!(blas.cpp blas_batches.cpp fft.cpp random.cu streams.cu);

#[test]
fn the_legacy_interface_serves_c() {
    assert_eq!(command(&Sandbox::new(), "run", "legacy.c").succeeds(), "19 36, 7, 4, CUBLAS_STATUS_SUCCESS\n");
}

#[test]
fn the_checker_takes_results_as_initialised_and_ordered() {
    let outcome = command(&Sandbox::new(), "check", "streams.cu").outcome();
    assert!(outcome.status == Some(0) && outcome.stdout.is_empty(), "{outcome}");
}

#[test]
fn the_checker_sees_a_call_race_with_a_kernel() {
    let source = "#include <cublas_v2.h>
        __global__ void set(float *x) { *x = 1; }
        int main() {
          float *x, two = 2; cudaStream_t other; cublasHandle_t handle;
          cudaMalloc(&x, 4); cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking); cublasCreate(&handle);
          set<<<1, 1, 0, other>>>(x);
          cublasSscal(handle, 1, &two, x, 1);
          return cudaFree(x);
        }";
    let outcome = Sandbox::with(&[("race.cu", source)]).warploom("check race.cu").outcome();
    assert_eq!(outcome.status, Some(1), "{outcome}");
    assert_contains(&outcome.stderr, "`cublasSscal` reads it");
}

#[test]
fn mistakes_give_a_status_and_their_cause() {
    for verb in ["run", "check"] {
        let outcome = command(&Sandbox::new(), verb, "mistakes.cpp").outcome();
        assert_eq!(outcome.stdout, "7 7 7 7 1 11 8 2 4 1 103 105 104 0 cudaErrorIllegalAddress\n", "{outcome}");
        for cause in [
            "A is 36 bytes at offset 0 of a 16-byte allocation",
            "the leading dimension of A is 1, but must be at least 2",
            "x must be device memory",
            "result must be host memory",
            "odata is 24 bytes at offset 0 of a 16-byte allocation",
            "Warploom does not provide the generators MTGP32",
            "in its batch, A is a null pointer",
        ] {
            assert_contains(&outcome.stderr, cause);
        }
    }
}

#[test]
fn each_library_opens_by_its_soname() {
    let source = r#"#include <dlfcn.h>
        static int has(const char *file, const char *symbol) {
          void *library = dlopen(file, RTLD_NOW);
          return library && dlsym(library, symbol) && dlsym(library, "warploomListDevices");
        }
        int main(void) {
          return !(has("libcublas.so.12", "cublasSgemm_v2") && has("libcublasLt.so.12", "cublasLtMatmul") &&
                   has("libcufft.so.11", "cufftPlan1d") && has("libcurand.so.10", "curandGenerate"));
        }"#;
    Sandbox::with(&[("open.c", source)]).warploom("run open.c").succeeds();
}

/// Taking a function's address makes the linker look for it.
#[test]
fn every_function_of_the_headers_is_exported() {
    let headers = ["cublas_v2", "cublasLt", "cufftXt", "curand"].map(|name| format!("#include <{name}.h>\n")).concat();
    let sandbox = Sandbox::with(&[("headers.cpp", &headers)]);
    let text = sandbox.warploom("cc -E headers.cpp").succeeds();
    let words: Vec<_> = text.split_whitespace().collect();
    let declared =
        words.windows(2).filter(|pair| ["cublasStatus_t", "cufftResult", "curandStatus_t"].contains(&pair[0]));
    let names: Vec<_> = declared.filter_map(|pair| Some(pair[1].split_once('(')?.0)).collect();
    assert!(names.len() > 300, "{names:?}");
    let uses: String = names.iter().map(|name| format!("void {name}(void); void (*use_{name})(void);\n")).collect();
    let stores: String = names.iter().map(|name| format!("use_{name} = {name};\n")).collect();
    sandbox.write("uses.c", format!("{uses}int main(void) {{ {stores} }}"));
    sandbox.warploom("cc uses.c -lcublas").succeeds();
}
