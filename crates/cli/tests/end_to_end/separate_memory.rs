//! Devices with memory of their own, played by the stand-ins that a debug build has.

use std::process::Command;

use crate::harness::{Run, Sandbox, assert_contains, repository};

/// `warploom` with the words of `line`, then `source`, on a machine with so many `gpus`.
pub fn with_gpus(sandbox: &Sandbox, gpus: u32, line: &str, source: &str) -> Command {
    let mut command = sandbox.warploom(line);
    command.arg(repository(source)).args(source.ends_with(".c").then_some("-lOpenCL"));
    command.env("WARPLOOM_TEST_GPUS", gpus.to_string()).env("WARPLOOM_THREADS", "2");
    command
}

#[test]
fn objects_follow_their_commands_in_any_mix_of_devices() {
    let mixes = [
        (1, "--device gpu", 1),
        (2, "--device gpu", 2),
        (2, "--device all --cpu-devices 2", 4),
        (1, "--cpu-devices 3", 3),
    ];
    for (gpus, options, count) in mixes {
        let source = "crates/cli/tests/opencl_api/several_devices.c";
        let stdout = with_gpus(&Sandbox::new(), gpus, &format!("run {options}"), source).succeeds();
        assert_eq!(stdout, format!("devices: {count}\n"), "{options}");
    }
}

#[test]
fn buffers_events_and_images_work_on_a_gpu() {
    for name in ["buffers", "events", "images"] {
        let source = format!("crates/cli/tests/opencl_api/{name}.c");
        assert_eq!(with_gpus(&Sandbox::new(), 1, "run --device gpu", &source).succeeds(), "");
    }
}

#[test]
fn the_example_gives_each_device_a_share() {
    let stdout = with_gpus(&Sandbox::new(), 1, "run --device all", "examples/opencl/all_devices.c").succeeds();
    assert_contains(&stdout, "device 1 tested 524288 numbers");
    assert_contains(&stdout, "there are 82025 primes");
}

#[test]
fn cuda_has_them_as_separate_devices() {
    assert_eq!(
        with_gpus(&Sandbox::new(), 1, "run --device all", "crates/cli/tests/cuda_api/all_devices.cu").succeeds(),
        "2 devices: 21\n"
    );
}
