//! OpenCL C's built-in functions on both engines: the programs in `tests/opencl_c`.

use std::fs;

use crate::harness::{ENGINES, Run, Sandbox, repository};

/// The host program builds `checks.cl`, and prints whatever is wrong.
fn passes(host: &str, kernels: &str) {
    let folder = repository("crates/cli/tests/opencl_c");
    let sandbox = Sandbox::new();
    for (from, to) in [(kernels, "checks.cl"), ("self_check.h", "self_check.h")] {
        fs::copy(folder.join(from), sandbox.path(to)).unwrap();
    }
    for engine in ENGINES {
        let mut command = sandbox.warploom("run");
        let outcome = command.arg(folder.join(host)).arg("-lOpenCL").env("WARPLOOM_ENGINE", engine).outcome();
        assert!(outcome.status == Some(0) && outcome.stdout.is_empty(), "{engine}: {outcome}");
    }
}

macro_rules! self_checking_kernels {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            passes("run_checks.c", concat!(stringify!($name), ".cl"));
        }
    )*};
}
self_checking_kernels!(atomics conversions groups integers reals work_items);

#[test]
fn maths_functions_keep_their_bounds() {
    let sandbox = Sandbox::new();
    let program = repository("crates/cli/tests/opencl_c/accuracy.cpp");
    assert_eq!(sandbox.warploom("run").arg(program).arg("-lOpenCL").succeeds(), "");
}

#[test]
fn images() {
    passes("images.c", "images.cl");
}
