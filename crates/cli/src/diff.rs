//! `warploom diff`: runs each of the target's launches on the CPU and on the GPU, and reports where they disagree.

use std::process::ExitCode;

use anyhow::Result;
use warploom_report::channel::Request;
use warploom_report::diff::{Options, Report};
use warploom_toolchain::Toolchain;

use crate::devices;
use crate::observed::{self, Observation};
use crate::target::Target;

/// The exit status when a kernel differs.
const DIFFERENT: u8 = 1;

#[derive(clap::Args)]
#[command(override_usage = "warploom diff [OPTIONS] TARGET... [NVCC FLAGS] [-- ARGS]")]
#[command(mut_arg("device", |option| option.hide(true)), mut_arg("cpu_devices", |option| option.hide(true)))]
pub struct Arguments {
    /// How far floats may differ, as a part of the larger [default: 1e-4 for float, 1e-9 for double]
    #[arg(long, value_name = "PART", value_parser = parse_tolerance)]
    tolerance: Option<f64>,
    /// How far they may differ besides, which matters near zero [default: a hundredth of the tolerance]
    #[arg(long, value_name = "AMOUNT", value_parser = parse_tolerance)]
    absolute_tolerance: Option<f64>,
    /// Compare only this kernel, and run the others on the GPU alone; may be repeated, and * stands for any text
    #[arg(long = "kernel", value_name = "NAME")]
    kernels: Vec<String>,
    #[command(flatten)]
    target: Target,
}

fn parse_tolerance(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number| (0.0..f64::INFINITY).contains(number)).ok_or("expected 0 or more, such as 1e-6")
}

pub fn diff(Arguments { tolerance, absolute_tolerance, kernels, target }: Arguments) -> Result<ExitCode> {
    target.device()?;
    devices::list("gpu")?;
    Toolchain::get()?;
    let options = Options { tolerance, absolute_tolerance, kernels };
    let mut report = Report::new(options.clone());
    let mut program = target.prepare(false)?;
    program.command.env("WARPLOOM_DEVICE", "gpu");
    let Observation { status, completeness, .. } =
        observed::run(&mut program, &Request::Diff(options), |_, record, _| report.add(record))?;
    crate::tell(&report.text());
    completeness?;
    Ok(if report.has_differences() { DIFFERENT } else { status }.into())
}
