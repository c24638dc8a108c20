//! What `check` and `profile` share: a run on the CPU whose processes send records, and files for the reports.

use std::fs::{self, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::de::DeserializeOwned;
use warploom_report::Sources;
use warploom_report::channel::{self, Message, Progress, Receiver, Request};
use warploom_runtime::settings::DeviceChoice;
use warploom_toolchain::Toolchain;
use warploom_toolchain::program::Input;

use crate::target::{Program, Target};

/// Builds the target for the command `name`, whose tool needs the CPU.
pub fn prepare(target: &Target, name: &str, is_checked: bool) -> Result<Program> {
    if target.device()? != DeviceChoice::Cpu {
        crate::tell(&format!("warploom: `{name}` always runs on the CPU, so the choice of device is ignored\n"));
    }
    Toolchain::get()?;
    let mut program = target.prepare(is_checked)?;
    program.command.env("WARPLOOM_DEVICE", "cpu");
    Ok(program)
}

/// Gives `receive` each record with the process that sent it. Gives the program's exit status, and its sources.
pub fn run<R: DeserializeOwned>(
    program: &mut Program,
    request: &Request,
    mut receive: impl FnMut(u32, R, &mut Sources),
) -> Result<(u8, Sources)> {
    let folder = tempfile::TempDir::with_prefix("warploom-").context("cannot make a temporary folder; see TMPDIR")?;
    let mut receiver = Receiver::create(folder.path(), request).with_context(|| cannot_write(folder.path()))?;
    program.command.env(channel::VARIABLE, folder.path());
    let mut sources = Sources::new(std::env::current_dir().unwrap_or_default());
    let mut bar = None;
    let mut drain = || -> io::Result<()> {
        while let Some((process, message)) = receiver.receive()? {
            match message {
                Message::Record(record) => receive(process, record, &mut sources),
                Message::Program(program) => sources.add_program(process, program),
                Message::Progress(progress) => show(&mut bar, progress),
            }
        }
        Ok(())
    };
    // An error that lasts comes up again in the last reading.
    let status = program.run(|| _ = drain())?;
    drain().context("cannot read what the program sent")?;
    Ok((status, sources))
}

/// The bar draws itself on a terminal only, and leaves no trace.
fn show(bar: &mut Option<ProgressBar>, Progress { kernel, done, blocks }: Progress) {
    if done >= blocks {
        return *bar = None;
    }
    let style = ProgressStyle::with_template("{msg:.30!} [{wide_bar}] {human_pos}/{human_len} blocks");
    let style = style.expect("the template is valid").progress_chars("=> ");
    let bar =
        bar.get_or_insert_with(|| ProgressBar::new(blocks).with_style(style).with_finish(ProgressFinish::AndClear));
    bar.update(|state| {
        state.set_len(blocks);
        state.set_pos(done);
    });
    bar.set_message(kernel);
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
