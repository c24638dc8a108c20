//! `warploom run`: runs the target, and has nothing to add.

use std::process::ExitCode;

use anyhow::Result;
use warploom_report::channel::{Channel, Request};
use warploom_runtime::settings::DeviceChoice;
use warploom_toolchain::Toolchain;

use crate::devices;
use crate::target::Target;

#[derive(clap::Args)]
#[command(override_usage = "warploom run [OPTIONS] TARGET... [NVCC FLAGS] [-- ARGS]")]
pub struct Arguments {
    #[command(flatten)]
    target: Target,
    /// Say how each kernel was compiled, and which lines are slow
    #[arg(long)]
    explain: bool,
}

pub fn run(Arguments { target, explain }: Arguments) -> Result<ExitCode> {
    // What would fail in the program's first call fails now, with Warploom's own status.
    match target.device()? {
        DeviceChoice::Gpu => _ = devices::list("gpu")?,
        DeviceChoice::Cpu | DeviceChoice::All => _ = Toolchain::get()?,
    }
    // A script under `warploom check` may itself use `run`.
    let is_checked = Channel::get().is_some_and(|channel| matches!(channel.request, Request::Check(_)));
    let mut program = target.prepare(is_checked)?;
    program.command.envs(explain.then_some(("WARPLOOM_EXPLAIN", "1")));
    Ok(program.run(|| {})?.into())
}
