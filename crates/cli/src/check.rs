//! `warploom check`: runs the target under the checker, and reports what all its processes found.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use warploom_report::Kind;
use warploom_report::channel::Request;
use warploom_report::check::{Report, Selection, Suppressions};

use crate::host_lines::HostLines;
use crate::input;
use crate::observed::{self, Destination, Observation};
use crate::target::Target;

/// The exit status when there are findings.
const FINDINGS: u8 = 1;

#[derive(clap::Args)]
#[command(override_usage = "warploom check [OPTIONS] TARGET... [NVCC FLAGS] [-- ARGS]")]
pub struct Arguments {
    /// Also write the report as JSON
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Also write the report as SARIF, for code review
    #[arg(long, value_name = "FILE")]
    sarif: Option<PathBuf>,
    /// Leave out findings by rules, one a line, such as `kind=race kernel=scan file=scan.cu line=12`
    #[arg(long, value_name = "FILE")]
    suppress: Vec<PathBuf>,
    /// Report only these kinds, with commas between them
    #[arg(long = "kind", value_name = "KINDS", value_delimiter = ',', value_parser = kind_parser())]
    kinds: Vec<Kind>,
    /// Check only this kernel, and let the others run unchecked; may be repeated, and * stands for any text
    #[arg(long = "kernel", value_name = "NAME")]
    kernels: Vec<String>,
    #[command(flatten)]
    target: Target,
}

fn kind_parser() -> impl TypedValueParser<Value = Kind> {
    let values = Kind::ALL.iter().map(|kind| PossibleValue::new(kind.name()).help(kind.meaning()));
    PossibleValuesParser::new(values).try_map(|name| name.parse::<Kind>())
}

pub fn check(Arguments { json, sarif, suppress, kinds, kernels, target }: Arguments) -> Result<ExitCode> {
    let selection = Selection { kinds, kernels };
    let mut report = Report::new(selection.clone(), read_suppressions(&suppress)?);
    let (json, sarif) = (json.map(Destination::claim).transpose()?, sarif.map(Destination::claim).transpose()?);
    let mut program = observed::prepare(&target, "check", true)?;
    let mut host_lines = HostLines::new(program.image_path());

    let Observation { status, mut sources, completeness } =
        observed::run(&mut program, &Request::Check(selection), |process, record, sources| {
            report.add(process, record, sources, |stack| host_lines.of(stack));
        })?;

    let written = [json.map(|file| file.write(&report.json(status))), sarif.map(|file| file.write(&report.sarif()))];
    crate::tell(&report.text(&mut sources, crate::wants_colour()));
    written.into_iter().flatten().chain([completeness]).collect::<Result<()>>()?;
    Ok(if report.has_findings() { FINDINGS } else { status }.into())
}

fn read_suppressions(files: &[PathBuf]) -> Result<Suppressions> {
    let mut suppressions = Suppressions::default();
    for file in files {
        let bytes = input::read(file, input::MOST_TEXT_BYTES)?;
        suppressions.read(&bytes).map_err(|bad| anyhow!("{}:{bad}", file.display()))?;
    }
    Ok(suppressions)
}
