//! The programs in `tests/gpu`: on a GPU if there is one, and on a stand-in for NVIDIA's driver.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use crate::harness::{DEVICES, HELLO, Run, Sandbox, assert_contains, repository};

/// A sandbox whose `libcuda.so.1` is the stand-in, built with `macros`.
fn with_driver(macros: &str, files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::with(files);
    let mut compiler = sandbox.command("cc");
    compiler.args(["-shared", "-fPIC", "-o", "libcuda.so.1"]).args(macros.split_whitespace());
    compiler.arg(repository("crates/cli/tests/gpu/mock_driver.c")).succeeds();
    symlink("libcuda.so.1", sandbox.path("libnvidia-ptxjitcompiler.so.1")).unwrap();
    sandbox
}

fn on_mock(sandbox: &Sandbox, words: &str) -> Command {
    let mut command = sandbox.warploom(&format!("run --device gpu {words}"));
    command.env("LD_LIBRARY_PATH", sandbox.path(""));
    command
}

#[test]
fn opencl_is_the_same_on_each_device() {
    let printed = fs::read_to_string(repository("crates/cli/tests/gpu/kernels.out")).unwrap();
    for device in *DEVICES {
        for (program, expected) in [("queue.c", ""), ("kernels.c", &printed)] {
            let sandbox = Sandbox::new();
            let mut command = sandbox.warploom(&format!("run --device {device} -lOpenCL"));
            assert_eq!(command.arg(repository("crates/cli/tests/gpu").join(program)).succeeds(), expected, "{device}");
        }
    }
}

#[test]
fn a_queue_keeps_its_promises_over_the_driver() {
    let sandbox = with_driver("", &[]);
    assert_eq!(on_mock(&sandbox, "-lOpenCL").arg(repository("crates/cli/tests/gpu/queue.c")).succeeds(), "");
}

#[test]
fn opencl_reaches_the_driver_in_terms_that_it_has() {
    let sandbox = with_driver("", &[]);
    let outcome = on_mock(&sandbox, "-lOpenCL").arg(repository("crates/cli/tests/gpu/kernels.c")).outcome();
    assert!(outcome.stdout.starts_with("launch of 1 65535 2\nlaunch of 1 65535 2\nlaunch of 1 8930 2\n"), "{outcome}");
    let ptx = fs::read_to_string(sandbox.path("loaded.ptx")).unwrap();
    assert_contains(&ptx, ".entry show(");
    for foreign in ["%envreg", ".const", ".ptr .shared", ".extern .func"] {
        assert!(!ptx.contains(foreign), "{foreign} in {ptx}");
    }
}

#[test]
fn an_executable_gives_a_gpu_its_own_form() {
    let program = r#"
        __global__ void escape(float *z) { float x = *z; for (int left = 99; left && x < 5; left--) x = x * x + 0.25f; *z = expf(x); }
        int main() { escape<<<3, 1>>>(nullptr); return cudaGetLastError(); }"#;
    let sandbox = with_driver("", &[("escape.cu", program)]);
    for flags in ["", "-rdc=true"] {
        sandbox.warploom(&format!("cc {flags} escape.cu")).succeeds();
        assert_eq!(on_mock(&sandbox, "./a.out").succeeds(), "launch of 3 1 1\n");
        let ptx = fs::read_to_string(sandbox.path("loaded.ptx")).unwrap();
        assert!(ptx.contains("ex2.approx") && ptx.matches("0f3E800000").count() >= 8, "{ptx}");
        fs::remove_file(sandbox.path("loaded.ptx")).unwrap();
    }
}

#[test]
fn peers_and_hints_reach_the_driver() {
    let program = r#"
        #include <cuda_runtime.h>
        int main(void) {
          void *data;
          return cudaDeviceEnablePeerAccess(1, 0) || cudaDeviceDisablePeerAccess(1)
              || cudaMallocManaged(&data, 64, cudaMemAttachGlobal)
              || cudaMemAdvise(data, 64, cudaMemAdviseSetPreferredLocation, 1)
              || cudaMemPrefetchAsync(data, 32, cudaCpuDeviceId, 0);
        }"#;
    let sandbox = with_driver("-DGPUS=2", &[("peers.c", program)]);
    let expected = "context 100 reaches 101\ncontext 100 leaves 101\nadvice 3 for 1\n32 bytes go to -1\n";
    assert_eq!(on_mock(&sandbox, "peers.c").succeeds(), expected);
}

#[test]
fn an_unusable_driver_is_named() {
    for (macros, cause) in [("-DVERSION=11080", "version 525 (CUDA 12.0) or newer"), ("-DGPUS=0", "finds no GPU")] {
        assert_contains(&on_mock(&with_driver(macros, &[("a.cu", HELLO)]), "a.cu").is_refused(), cause);
    }
}

#[test]
fn a_full_gpu_is_an_error() {
    let program = r#"
        #include <cuda_runtime.h>
        #include <stdio.h>
        int main(void) { void *data; for (int shift = 25; shift > 0; shift -= 20) puts(cudaGetErrorName(cudaMalloc(&data, 1 << shift))); }"#;
    let sandbox = with_driver("", &[("large.c", program)]);
    assert_eq!(on_mock(&sandbox, "large.c").succeeds(), "cudaErrorMemoryAllocation\ncudaSuccess\n");

    let outcome = on_mock(&with_driver("-DCONTEXT_STATUS=2", &[("large.c", program)]), "large.c").outcome();
    assert_eq!(outcome.stdout, "cudaErrorMemoryAllocation\n".repeat(2));
    assert_eq!(outcome.stderr.matches("the GPU has too little free memory").count(), 1, "{outcome}");
}
