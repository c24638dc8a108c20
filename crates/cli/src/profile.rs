//! `warploom profile`: runs the target under the profiler, and reports what all its processes counted.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use clap::value_parser;
use warploom_report::channel::Request;
use warploom_report::profile::{Baseline, Options, Report};

use crate::input;
use crate::observed::{self, Destination, Observation};
use crate::target::Target;

/// The exit status after a regression, unless the program itself has failed.
const REGRESSION: u8 = 1;

#[derive(clap::Args)]
#[command(override_usage = "warploom profile [OPTIONS] TARGET... [NVCC FLAGS] [-- ARGS]")]
pub struct Arguments {
    /// Also write the report as a page, with the source and pictures
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Also write the report as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Compare with the JSON of an earlier run
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Exit with 1 if a kernel's cost is more than this above the baseline's
    #[arg(long, value_name = "PERCENT", requires = "baseline", value_parser = parse_percent)]
    max_regression: Option<f64>,
    /// Profile only this kernel, and run the others at full speed; may be repeated, and * stands for any text
    #[arg(long = "kernel", value_name = "NAME")]
    kernels: Vec<String>,
    /// Count only so many blocks of each launch and scale the figures up; the rest run at full speed
    #[arg(long, value_name = "BLOCKS", num_args = 0..=1, require_equals = true, default_missing_value = "256")]
    #[arg(value_parser = value_parser!(u64).range(1..))]
    sample: Option<u64>,
    /// The registers of each thread, for occupancy [default: an estimate]
    #[arg(long, value_name = "COUNT", value_parser = value_parser!(u32).range(1..=255))]
    registers: Option<u32>,
    #[command(flatten)]
    target: Target,
}

fn parse_percent(text: &str) -> Result<f64, &'static str> {
    let number = text.strip_suffix('%').unwrap_or(text).parse().ok();
    number.filter(|percent: &f64| percent.is_finite() && *percent >= 0.0).ok_or("expected a number such as 5 or 0.5")
}

pub fn profile(arguments: Arguments) -> Result<ExitCode> {
    let Arguments { html, json, baseline, max_regression, kernels, sample, registers, target } = arguments;
    let options = Options { kernels, sample };
    let baseline = baseline.map(|file| read_baseline(&file, &options)).transpose()?;
    let (html, json) = (html.map(Destination::claim).transpose()?, json.map(Destination::claim).transpose()?);
    let mut program = observed::prepare(&target, "profile", false)?;
    let mut report = Report::new(options.clone(), registers);

    let Observation { status, mut sources, completeness } =
        observed::run(&mut program, &Request::Profile(options), |process, record, sources| {
            report.add(process, record, sources);
        })?;

    crate::tell(&report.text(&mut sources, crate::wants_colour()));
    let comparison = baseline.map(|baseline| report.compare(&baseline, max_regression));
    comparison.iter().for_each(|comparison| crate::tell(&comparison.text));
    let written =
        [json.map(|file| file.write(&report.json(status))), html.map(|file| file.write(&report.html(&mut sources)))];
    written.into_iter().flatten().chain([completeness]).collect::<Result<()>>()?;
    let has_regression = comparison.is_some_and(|comparison| comparison.has_regression);
    Ok(if status == 0 && has_regression { REGRESSION } else { status }.into())
}

fn read_baseline(file: &Path, options: &Options) -> Result<Baseline> {
    let bytes = input::read(file, input::MOST_REPORT_BYTES)?;
    Baseline::parse(&bytes, options)
        .map_err(|cause| anyhow!("{} is no report of `warploom profile --json`: {cause}", file.display()))
}
