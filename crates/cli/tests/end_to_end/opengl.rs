//! Sharing with OpenGL, on Mesa's software renderer.

use std::fs;
use std::process::Command;

use crate::harness::{Run, Sandbox, WARPLOOM, repository};

fn with_program(mut command: Command, source: &str, flags: &[&str]) -> Command {
    command.arg(repository(source)).args(["-lOpenCL", "-lGL"]).args(flags).env("LIBGL_ALWAYS_SOFTWARE", "1");
    command
}

fn shares(command: Command, flags: &[&str]) {
    let outcome = with_program(command, "crates/cli/tests/opengl/sharing.c", flags).outcome();
    let complaint = "warploom: a shared OpenGL object has been deleted or resized, and was not copied\n";
    assert_eq!((outcome.status, &*outcome.stdout, &*outcome.stderr), (Some(0), "", complaint));
}

#[test]
fn objects_are_shared_through_egl() {
    let sandbox = Sandbox::new();
    shares(sandbox.warploom("run"), &["-lEGL"]);
}

/// A debug build has stand-ins for GPUs.
#[test]
#[cfg(debug_assertions)]
fn objects_are_shared_with_a_device_that_has_its_own_memory() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.warploom("run --device gpu");
    command.env("WARPLOOM_TEST_GPUS", "1");
    shares(command, &["-lEGL"]);
}

#[test]
fn objects_are_shared_through_glx() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command("xvfb-run");
    command.args(["--auto-servernum", WARPLOOM, "run"]);
    shares(command, &["-DGLX", "-lX11"]);
}

/// What the example's kernel and renderer should make of a pixel. One on the diamond's edge may be either colour.
fn expected_colour(column: usize, row: usize) -> Option<[u8; 3]> {
    let [x, y] = [column, 255 - row].map(|index| (index as f64 + 0.5) / 256.0);
    let distance = (x - 0.5).abs() + (y - 0.5).abs();
    if distance >= 0.5 {
        return (distance > 0.5).then_some([51; 3]);
    }
    let c = (3.0 * x - 2.25, 2.25 * y - 1.125);
    let orbit = std::iter::successors(Some((0.0, 0.0)), |(x, y)| Some((x * x - y * y + c.0, 2.0 * x * y + c.1)));
    Some(match orbit.take(64).take_while(|(x, y): &(f64, f64)| x * x + y * y < 4.0).count() {
        64 => [255; 3],
        steps => [0, 0, (steps as f64 / 16.0 * 255.0).round() as u8],
    })
}

#[test]
fn the_example_renders_what_its_kernel_draws() {
    let sandbox = Sandbox::new();
    let printed = with_program(sandbox.warploom("run"), "examples/opencl/gl_texture.c", &["-lEGL"]).succeeds();
    assert_eq!(printed, "wrote diamond.ppm\n");
    let file = fs::read(sandbox.path("diamond.ppm")).unwrap();
    let pixels = file.strip_prefix(b"P6 256 256 255\n").unwrap().as_chunks::<3>().0;
    assert_eq!(pixels.len(), 256 * 256);
    let is_wrong = |&(index, pixel): &(usize, &[u8; 3])| {
        let wanted = expected_colour(index % 256, index / 256).unwrap_or(*pixel);
        pixel.iter().zip(wanted).any(|(&got, wanted)| got.abs_diff(wanted) > 1)
    };
    // Rounding decides a few on the edge of the set.
    let wrong = pixels.iter().enumerate().filter(is_wrong).count();
    assert!(wrong < 20, "{wrong} pixels are wrong");
}

#[test]
fn objects_are_shared_with_cuda() {
    let sandbox = Sandbox::new();
    assert_eq!(with_program(sandbox.warploom("run"), "crates/cli/tests/opengl/interop.cu", &["-lEGL"]).succeeds(), "");
}
