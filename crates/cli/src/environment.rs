//! The variables that let other programs find Warploom. `env` prints them, and `run` sets them.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use warploom_toolchain::{Context, Key, Store, opencl};

use crate::library;

/// Under this name, the command is `warploom cc`.
pub const COMPILER_NAME: &str = "nvcc";

pub struct Environment {
    values: [(&'static str, PathBuf); 2],
    /// Folders that go first in a search path.
    prefixes: [(&'static str, PathBuf); 2],
}

impl Environment {
    pub fn around(library: &Path) -> Result<Self> {
        let library_folder = library.parent().unwrap_or(library).to_owned();
        Ok(Self {
            // The two common OpenCL loaders each read one.
            values: ["OCL_ICD_VENDORS", "OCL_ICD_FILENAMES"].map(|name| (name, library.to_owned())),
            prefixes: [("LD_LIBRARY_PATH", library_folder), ("PATH", compiler_folder()?)],
        })
    }

    pub fn apply(&self, command: &mut Command) {
        command.envs(self.values.clone());
        for (name, folder) in &self.prefixes {
            // With no PATH at all, a program searches the system's folders. It must go on doing so.
            let rest = std::env::var_os(name).or((*name == "PATH").then(|| "/usr/bin:/bin".into()));
            let parts: Vec<OsString> =
                [folder.into()].into_iter().chain(rest.filter(|rest| !rest.is_empty())).collect();
            command.env(name, parts.join(OsStr::new(":")));
        }
    }

    fn script(&self) -> Result<Vec<u8>> {
        let values = self.values.iter().map(|(name, path)| (name, path, String::new()));
        let prefixes = self.prefixes.iter().map(|(name, path)| (name, path, format!("\"${{{name}:+:${name}}}\"")));
        let mut script = Vec::new();
        for (name, path, rest) in values.chain(prefixes) {
            let quoted = shlex::bytes::try_quote(path.as_os_str().as_bytes())?;
            script.extend([b"export ", name.as_bytes(), b"=", &quoted, rest.as_bytes(), b"\n"].concat());
        }
        Ok(script)
    }
}

pub fn print() -> Result<()> {
    // A program that loads the driver later should not wait for the device library, nor be the first to miss clang.
    opencl::prepare()?;
    crate::print(&Environment::around(&library::unpack()?)?.script()?)
}

/// A folder that holds only a link to this executable, under [`COMPILER_NAME`].
fn compiler_folder() -> Result<PathBuf> {
    let executable = std::env::current_exe().context("find Warploom's own executable")?;
    Ok(Store::open().item("bin", Key::new("commands").with_all([&executable]), |folder| {
        std::os::unix::fs::symlink(&executable, folder.join(COMPILER_NAME)).on_path("write to", folder)
    })?)
}
