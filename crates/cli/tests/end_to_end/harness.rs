//! A folder to work in, and checks on what a command did.

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

pub const WARPLOOM: &str = env!("CARGO_BIN_EXE_warploom");
/// The values of `WARPLOOM_ENGINE`.
pub const ENGINES: [&str; 2] = ["interpreter", "compiled"];

/// The values of `--device` that work on this machine.
pub static DEVICES: LazyLock<&[&str]> = LazyLock::new(|| {
    let listing = Sandbox::new().warploom("devices").succeeds();
    if listing.lines().any(|line| line.split_whitespace().any(|word| word == "gpu")) {
        return &["cpu", "gpu"];
    }
    // Unlike `eprintln!`, this is shown for a test that passes.
    _ = writeln!(std::io::stderr(), "skipped: the programs on a GPU, since there is none");
    &["cpu"]
});

/// Prints `kernel says 42` from the device.
pub const HELLO: &str = r#"#include <cstdio>
__global__ void hello(int number) { printf("kernel says %d\n", number); }
int main() { hello<<<1, 1>>>(42); return cudaDeviceSynchronize(); }
"#;

/// A path from the root of the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// An empty current folder, with a space and an accent in its name.
/// All sandboxes share one cache and one store, which are not the user's own.
pub struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::Builder::new().prefix("é ").tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap())
    }

    pub fn with(files: &[(&str, &str)]) -> Self {
        let sandbox = Self::new();
        files.iter().for_each(|(name, text)| sandbox.write(name, text));
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    /// Writes an executable shell script, and gives its path.
    pub fn script(&self, name: &str, body: &str) -> PathBuf {
        self.write(name, format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(0o755)).unwrap();
        self.path(name)
    }

    /// Any program, with none of the user's settings for Warploom but the choice of clang.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        for (name, _) in std::env::vars_os() {
            if name.to_string_lossy().starts_with("WARPLOOM_") && name != "WARPLOOM_CLANG" {
                command.env_remove(name);
            }
        }
        let shared = Path::new(env!("CARGO_TARGET_TMPDIR"));
        command.env("XDG_CACHE_HOME", shared.join("cache")).env("XDG_DATA_HOME", shared.join("data"));
        // Cargo's own value leads to the library in the target folder, which is not the one under test.
        command.env_remove("LD_LIBRARY_PATH").current_dir(self.0.path());
        command
    }

    /// `warploom` with the words of `line`, split as a shell splits them.
    pub fn warploom(&self, line: &str) -> Command {
        let mut command = self.command(WARPLOOM);
        command.args(shlex::split(line).unwrap());
        command
    }
}

#[derive(Debug)]
pub struct Outcome {
    /// `None` after a signal.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// Runs a command to its end.
pub trait Run {
    fn outcome(&mut self) -> Outcome;

    /// Its stdout, after a check that it ended with 0 and wrote nothing to stderr.
    #[track_caller]
    fn succeeds(&mut self) -> String {
        let outcome = self.outcome();
        assert!(outcome.status == Some(0) && outcome.stderr.is_empty(), "{outcome}");
        outcome.stdout
    }

    /// Its stderr, after a check that Warploom gave up with status 2 and wrote nothing to stdout.
    #[track_caller]
    fn is_refused(&mut self) -> String {
        let outcome = self.outcome();
        assert!(outcome.status == Some(2) && outcome.stdout.is_empty(), "{outcome}");
        outcome.stderr
    }
}

impl Run for Command {
    fn outcome(&mut self) -> Outcome {
        let output = self.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Outcome { status: output.status.code(), stdout, stderr }
    }
}

impl std::fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "status {:?}\n--- stdout\n{}--- stderr\n{}", self.status, self.stdout, self.stderr)
    }
}

#[track_caller]
pub fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in:\n{text}");
}
