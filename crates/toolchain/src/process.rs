//! Runs a compiler from inside a process that Warploom does not control.
//!
//! - The host may ignore `SIGCHLD` or reap every child, so that exit statuses are lost. A shell in between reports
//!   the status on stderr instead, and raises the stack limit too, which huge kernels need.
//! - The host may die of `SIGPIPE`, or fork and keep a pipe open. The standard streams are files in memory instead.
//! - The host may be huge. With no `pre_exec` hook, the standard library spawns without copying its page tables.

use std::ffi::{CStr, OsStr};
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::os::fd::FromRawFd;
use std::path::Path;
use std::process::{self, Child};

use crate::{Context, Error, Result};

const WRAPPER: &str = r#"ulimit -S -s 1048576 2>/dev/null; "$@"; printf '\n%d' $? >&2"#;

/// A file that lives in memory until it is closed.
pub fn memory_file(name: &CStr, contents: &[u8]) -> io::Result<File> {
    // SAFETY: `name` is a C string.
    let descriptor = unsafe { libc::memfd_create(name.as_ptr(), libc::MFD_CLOEXEC) };
    if descriptor < 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the descriptor is open, and nothing else owns it.
    let mut file = unsafe { File::from_raw_fd(descriptor) };
    file.write_all(contents)?;
    file.rewind()?;
    Ok(file)
}

/// One run of a compiler. Name the input and output `-` to keep them off the disk.
#[must_use]
pub struct Command<'a> {
    shell: process::Command,
    program: &'a Path,
    input: &'a [u8],
}

/// What a successful run wrote.
#[derive(Debug, Default)]
pub struct Output {
    pub stdout: Vec<u8>,
    /// Warnings, from stderr.
    pub log: String,
}

impl<'a> Command<'a> {
    pub(crate) fn new(program: &'a Path) -> Self {
        let mut shell = process::Command::new("/bin/sh");
        shell.args(["-c", WRAPPER, "warploom"]).arg(program);
        // The host's own libraries, or a preloaded sanitizer, would break clang.
        for (name, _) in std::env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"LD_")) {
            shell.env_remove(name);
        }
        Self { shell, program, input: &[] }
    }

    pub fn arg(mut self, argument: impl AsRef<OsStr>) -> Self {
        self.shell.arg(argument);
        self
    }

    pub fn args(mut self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        self.shell.args(arguments);
        self
    }

    pub fn stdin(self, input: &'a [u8]) -> Self {
        Self { input, ..self }
    }

    /// Runs to the end. A status other than zero gives [`Error::Compile`].
    pub fn run(self) -> Result<Output> {
        self.spawn()?.wait()
    }

    /// Starts the run, so that several can overlap.
    pub fn spawn(mut self) -> Result<Running<'a>> {
        let mut start = || {
            let (stdout, stderr) = (memory_file(c"stdout", &[])?, memory_file(c"stderr", &[])?);
            self.shell.stdin(memory_file(c"stdin", self.input)?);
            let child = self.shell.stdout(stdout.try_clone()?).stderr(stderr.try_clone()?).spawn()?;
            Ok(Running { child, program: self.program, stdout, stderr })
        };
        start().on_path("start", self.program)
    }
}

/// A run in progress. Dropping it waits for its end.
#[must_use]
pub struct Running<'a> {
    child: Child,
    program: &'a Path,
    stdout: File,
    stderr: File,
}

impl Running<'_> {
    pub fn wait(mut self) -> Result<Output> {
        // This fails, after the child's end, where the host has taken the status.
        _ = self.child.wait();
        let stdout = contents(&mut self.stdout).on_path("read the output of", self.program)?;
        let stderr = contents(&mut self.stderr).on_path("read the output of", self.program)?;
        let stderr = String::from_utf8_lossy(&stderr);
        match stderr.rsplit_once('\n') {
            Some((log, "0")) => Ok(Output { stdout, log: log.to_owned() }),
            Some((log, status)) if !log.is_empty() && !status.is_empty() => Err(Error::Compile { log: log.to_owned() }),
            Some((_, status)) if !status.is_empty() => {
                Err(Error::Compile { log: format!("{} ended with status {status}\n", self.program.display()) })
            }
            _ => Err(Error::Compile { log: format!("{stderr}{} was interrupted\n", self.program.display()) }),
        }
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        _ = self.child.wait();
    }
}

fn contents(file: &mut File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shell(script: &str) -> Command<'static> {
        Command::new(Path::new("/bin/sh")).args(["-c", script])
    }

    #[test]
    fn streams_and_arguments_arrive_unchanged() {
        let output = shell(r#"cat; printf %s "$0" >&2"#).arg("a 'b' $c").stdin(b"in\0put").run().unwrap();
        assert_eq!((&output.stdout[..], &output.log[..]), (&b"in\0put"[..], "a 'b' $c"));
    }

    #[test]
    fn a_failure_gives_its_log_or_else_its_status() {
        assert_eq!(shell("echo bad >&2; exit 1").run().unwrap_err().to_string(), "bad");
        assert_eq!(shell("exit 3").run().unwrap_err().to_string(), "/bin/sh ended with status 3");
    }
}
