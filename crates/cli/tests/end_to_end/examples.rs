//! The CUDA examples.

use std::process::Command;

use crate::harness::{Run, Sandbox, assert_contains, repository};

fn example(sandbox: &Sandbox, name: &str, size: &str) -> Command {
    let mut command = sandbox.warploom("run");
    command.arg(repository(&format!("examples/cuda/{name}.cu"))).args(["--", size]);
    command
}

#[test]
fn vadd_and_multiply_verify_their_results() {
    for (name, size) in [("vadd", "1000003"), ("multiply", "123")] {
        let stdout = example(&Sandbox::new(), name, size).succeeds();
        assert_contains(&stdout, "kernel time: ");
        assert_contains(&stdout, "verified: ");
    }
}

#[test]
fn a_bad_size_is_refused() {
    for size in ["9", "-5", "10x", "", "99999999999999999999"] {
        let outcome = example(&Sandbox::new(), "vadd", size).outcome();
        assert_eq!(outcome.status, Some(1));
        assert_contains(&outcome.stderr, "at least 10");
    }
}

#[test]
fn both_fractals_draw_the_mandelbrot_set() {
    const WIDTH: usize = 100;
    let shade = |pixel: usize| {
        let [cx, cy] = [(-0.7453, pixel % WIDTH), (0.1127, pixel / WIDTH)]
            .map(|(centre, index)| centre + (index as f64 - 50.0) * 0.0065 / WIDTH as f64);
        let orbit = std::iter::successors(Some((cx, cy)), |&(x, y)| Some((x * x - y * y + cx, 2.0 * x * y + cy)));
        orbit.take(256).take_while(|(x, y)| x * x + y * y < 5.0).count() as u8
    };
    // Rounding decides the points at the very edge of the set.
    for (name, least_equal) in [("fractal", 9990), ("fractal_float", 9000)] {
        let sandbox = Sandbox::new();
        example(&sandbox, name, "100").succeeds();
        let file = std::fs::read(sandbox.path("fractal.bmp")).unwrap();
        let (header, pixels) = file.split_at(file.len() - WIDTH * WIDTH);
        assert!(header.starts_with(b"BM") && header[10..14] == (header.len() as u32).to_le_bytes());
        let equal = pixels.iter().enumerate().filter(|&(pixel, &found)| found == shade(pixel)).count();
        assert!(equal >= least_equal, "{name}: {equal} pixels are right");
    }
}

#[test]
fn a_wide_fractal_is_not_saved() {
    let sandbox = Sandbox::new();
    example(&sandbox, "fractal_float", "1000").succeeds();
    assert!(!sandbox.path("fractal.bmp").exists());
}
