//! The `warploom` command. It embeds the shared library, so this one file is the whole product.

mod cache;
mod cc;
mod check;
mod child;
mod descendants;
mod devices;
mod diff;
mod doctor;
mod environment;
mod host_lines;
mod input;
mod interruption;
mod library;
mod manual;
mod mpi;
mod nvcc;
mod observed;
mod profile;
mod run;
mod target;
mod toolkit;

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use warploom_toolchain::Error;

/// The exit status when Warploom cannot do its part. clap uses the same for a wrong command line.
const FAILURE: u8 = 2;

/// Runs CUDA and OpenCL programs on any CPU, or on an NVIDIA GPU.
#[derive(Parser)]
#[command(name = "warploom", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Build and run source files, or run a command that uses CUDA or OpenCL
    Run(run::Arguments),
    /// Run a program on the CPU, and report its races, bad accesses, failed calls and leaks
    Check(check::Arguments),
    /// Run a program on the CPU, and report an H100's counters for each line, with advice
    Profile(profile::Arguments),
    /// Run each launch on the CPU and on the GPU, and report where their results differ
    Diff(diff::Arguments),
    /// Compile, with nvcc's arguments and defaults
    #[command(disable_help_flag = true)]
    Cc {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
    /// List the devices that programs can run on
    Devices,
    /// Print the variables that let other programs find Warploom, for eval "$(warploom env)"
    Env,
    /// Try each thing that Warploom needs, and say how to get what is missing
    Doctor,
    /// Show the cache of built programs and kernels, or clear it
    Cache(cache::Arguments),
    /// Print a shell's completions
    Completions { shell: clap_complete::Shell },
    /// Print the man page
    Man,
}

fn main() -> ExitCode {
    execute(parse_command()).unwrap_or_else(|error| {
        match error.downcast_ref() {
            Some(Error::Compile { log }) => tell(log),
            _ => tell(&format!("warploom: {error:#}\n")),
        }
        ExitCode::from(FAILURE)
    })
}

fn parse_command() -> Command {
    let mut words = std::env::args_os();
    if words.next().is_some_and(|name| Path::new(&name).ends_with(toolkit::COMPILER_NAME)) {
        return Command::Cc { arguments: words.collect() };
    }
    Arguments::parse().command
}

fn execute(command: Command) -> Result<ExitCode> {
    match command {
        Command::Run(arguments) => return run::run(arguments),
        Command::Check(arguments) => return check::check(arguments),
        Command::Profile(arguments) => return profile::profile(arguments),
        Command::Diff(arguments) => return diff::diff(arguments),
        Command::Doctor => return doctor::examine(),
        Command::Cc { arguments } => interruption::cleaning_up(|| cc::compile(&arguments))?,
        Command::Devices => devices::print()?,
        Command::Env => environment::print()?,
        Command::Cache(arguments) => cache::manage(arguments)?,
        Command::Completions { shell } => manual::print_completions(shell, Arguments::command())?,
        Command::Man => manual::print_page(Arguments::command())?,
    }
    Ok(ExitCode::SUCCESS)
}

/// Writes to stderr. If that fails, there is nobody left to tell.
fn tell(text: &str) {
    _ = io::stderr().write_all(text.as_bytes());
}

/// Writes to stdout. A reader that has seen enough is no error.
fn print(bytes: &[u8]) -> Result<()> {
    match io::stdout().write_all(bytes).and_then(|()| io::stdout().flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => anyhow::bail!("cannot write to stdout: {cause}"),
        _ => Ok(()),
    }
}

fn wants_colour() -> bool {
    io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}
