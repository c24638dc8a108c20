//! A faulty kernel gives the program CUDA's error and the user one line. The host process lives on.

use crate::harness::{ENGINES, Run, Sandbox, assert_contains, repository};

/// Runs one case of the program under each engine. It prints the error of the case, and then that of a later call.
fn check(options: &str, case: &str, errors: &str, line: Option<&str>) {
    for engine in ENGINES {
        let sandbox = Sandbox::new();
        let mut command = sandbox.warploom(&format!("run {options}"));
        command.arg(repository("crates/cli/tests/end_to_end/faults.cu")).args(["--", case]);
        let outcome = command.env("WARPLOOM_ENGINE", engine).outcome();
        assert_eq!((outcome.status, outcome.stdout.trim_end()), (Some(0), errors), "{engine}: {outcome}");
        assert_eq!(outcome.stderr.lines().count(), line.iter().count(), "{engine}: {outcome}");
        line.inspect(|kernel| assert_contains(&outcome.stderr, kernel));
    }
}

#[test]
fn a_wild_store() {
    check("", "wild", "cudaErrorIllegalAddress cudaErrorIllegalAddress", Some("store_one"));
}

#[test]
fn a_stack_overflow() {
    check("", "recursion", "cudaErrorIllegalAddress cudaErrorIllegalAddress", Some("recurse"));
}

#[test]
fn a_trap() {
    check("", "trap", "cudaErrorLaunchFailure cudaErrorLaunchFailure", Some("give_up"));
}

#[test]
fn a_timeout() {
    check("--timeout 0.1", "endless", "cudaErrorLaunchTimeout cudaErrorLaunchTimeout", Some("spin"));
}

#[test]
fn an_impossible_launch() {
    check("", "launch", "cudaErrorInvalidValue cudaSuccess", Some("store_one"));
}

#[test]
fn an_allocation_beyond_the_devices_memory() {
    check("--memory 64M", "allocation", "cudaErrorMemoryAllocation cudaSuccess", None);
}

#[test]
fn a_host_pointer() {
    check("", "host", "cudaSuccess cudaSuccess", Some("store_one"));
}

#[test]
fn a_cooperative_grid_has_to_fit_the_device() {
    let source = "__global__ void k() {}
        int main() { return cudaLaunchCooperativeKernel(k, 1 << 20, 32, nullptr) != cudaErrorCooperativeLaunchTooLarge; }";
    let outcome = Sandbox::with(&[("a.cu", source)]).warploom("run a.cu").outcome();
    assert!(outcome.status == Some(0) && outcome.stderr.contains("blocks at a time, not 1048576"), "{outcome}");
}
