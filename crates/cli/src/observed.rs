//! What `check` and `profile` share: a run on the CPU whose processes send records, and files for the reports.

use std::fs::{self, OpenOptions};
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use serde::de::DeserializeOwned;
use warploom_report::channel::{self, Message, Receiver, Request};
use warploom_report::{Process, Sources};
use warploom_runtime::rank::Rank;
use warploom_runtime::settings::DeviceChoice;
use warploom_toolchain::program::Input;
use warploom_toolchain::{Store, Toolchain};

use crate::mpi;
use crate::target::{Program, Target};

/// Builds the target for the command `name`, whose tool needs the CPU.
pub fn prepare(target: &Target, name: &str, is_checked: bool) -> Result<Program> {
    if target.device()? != DeviceChoice::Cpu {
        crate::tell(&format!("warploom: `{name}` always runs on the CPU, so the choice of device is ignored\n"));
    }
    Toolchain::get()?;
    let mut program = target.prepare(is_checked)?;
    program.command.env("WARPLOOM_DEVICE", "cpu");
    // It would build from binaries, which have no source to quote.
    program.command.env("PYOPENCL_NO_CACHE", "1");
    Ok(program)
}

/// What is left of a run, besides its records.
pub struct Observation {
    pub status: u8,
    pub sources: Sources,
    /// Fails if records were lost. Those that arrived are still worth a report.
    pub completeness: Result<()>,
}

/// Gives `receive` each record with the process that sent it.
pub fn run<R: DeserializeOwned>(
    program: &mut Program,
    request: &Request,
    mut receive: impl FnMut(Process, R, &mut Sources),
) -> Result<Observation> {
    // Other machines that can load the library can see its store too.
    let folder = match mpi::is_launched_by(&program.command) {
        true => Store::open().temporary_folder()?,
        false => tempfile::TempDir::with_prefix("warploom-").context("cannot make a temporary folder; see TMPDIR")?,
    };
    let shows_progress = io::stderr().is_terminal() && std::env::var_os("TERM").is_some_and(|name| name != "dumb");
    let mut receiver =
        Receiver::create(folder.path(), request, shows_progress).with_context(|| cannot_write(folder.path()))?;
    program.command.env(channel::VARIABLE, folder.path());
    let mut sources = Sources::new(std::env::current_dir().unwrap_or_default());
    let mut drain = || {
        receiver.receive(|process, message| match message {
            Message::Record(record) => receive(process, record, &mut sources),
            Message::Program(program) => sources.add_program(process, program),
        })
    };
    // An error that lasts comes up again in the last reading.
    let status = program.run(|| _ = drain())?;
    drain().context("cannot read what the program sent")?;
    // A command that is itself a rank covers only that one.
    let absent = receiver.absent_ranks();
    if !absent.is_empty() && Rank::of_this_process().is_none() {
        let need = format!("a rank has to load Warploom, and its machine has to see {}", folder.path().display());
        crate::tell(&format!("warploom: the report leaves out {absent}: {need}\n"));
    }
    let lost = || anyhow!("the report is incomplete, since the program could not write to {}", folder.path().display());
    Ok(Observation { status, sources, completeness: receiver.is_intact().then_some(()).ok_or_else(lost) })
}

/// The file for a report.
pub struct Destination(PathBuf);

impl Destination {
    /// Finds out before a long run that the report could not be written. The file stays as it is until then.
    pub fn claim(path: PathBuf) -> Result<Self> {
        // `--json a.cu b.cu` is a slip that would cost the user a source file.
        ensure!(
            Input::recognise(&path).is_none(),
            "the report would overwrite {}; give it another name",
            path.display()
        );
        let probe = match path.metadata() {
            Err(_) => fs::File::create_new(&path).and_then(|_| fs::remove_file(&path)),
            Ok(found) if found.is_file() || found.is_dir() => OpenOptions::new().write(true).open(&path).map(drop),
            // A pipe's reader would take the closing for the report's end.
            Ok(_) => Ok(()),
        };
        probe.with_context(|| cannot_write(&path))?;
        Ok(Self(path))
    }

    pub fn write(&self, report: &str) -> Result<()> {
        fs::write(&self.0, report).with_context(|| cannot_write(&self.0))
    }
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
