//! The OpenCL API through the system's loader: the programs in `tests/opencl_api`, and the examples.

use std::process::Command;

use crate::harness::{Run, Sandbox, assert_contains, repository};

fn run(sandbox: &Sandbox, source: &str) -> Command {
    let mut command = sandbox.warploom("run");
    command.arg(repository(source)).arg("-lOpenCL").env("WARPLOOM_THREADS", "2");
    command
}

fn example(name: &str) -> String {
    run(&Sandbox::new(), &format!("examples/opencl/{name}.c")).succeeds()
}

macro_rules! silent_programs {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            let source = concat!("crates/cli/tests/opencl_api/", stringify!($name), ".c");
            assert_eq!(run(&Sandbox::new(), source).succeeds(), "");
        }
    )*};
}
silent_programs!(buffers events images launches objects programs threads);

#[test]
fn each_failed_launch_gets_one_line_with_its_cause() {
    let outcome = run(&Sandbox::new(), "crates/cli/tests/opencl_api/failed_launches.c").outcome();
    assert_eq!(outcome.status, Some(0), "{outcome}");
    let causes = [
        "argument 1 (`spare`) is not set",
        "argument 0 (`out`) has been released",
        "it needs 1073741824 bytes of local memory",
        "it has 4 dimensions",
        "the local size [64] does not divide the global size [100]",
        "the local size [64, 64] exceeds the limit of 1024 work-items",
        "[1099511627776] work-groups are too many",
        "address 0x0",
    ];
    assert_eq!(outcome.stderr.lines().count(), causes.len(), "{outcome}");
    for (line, cause) in outcome.stderr.lines().zip(causes) {
        assert_contains(line, "kernel `put`");
        assert_contains(line, cause);
    }
}

#[test]
fn the_vector_example_adds() {
    assert_eq!(example("vector_add"), "1000000 of 1000000 sums are right\n");
}

#[test]
fn the_filter_example_finds_both_outlines() {
    let picture = example("image_filter");
    let middle = "...##.........................##.....::....................::...";
    assert_eq!(picture.lines().nth(8), Some(middle), "{picture}");
}

#[test]
fn the_partition_example_times_each_part() {
    let report = example("sub_devices");
    assert_contains(&report, "sub-device 1 ran from ");
    assert_contains(&report, "starts at 230631 and has 442 steps");
}
