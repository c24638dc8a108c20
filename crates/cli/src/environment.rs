//! The variables that let other programs find Warploom. `env` prints them, and `run` sets them.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use warploom_toolchain::opencl;

use crate::library;
use crate::toolkit::Toolkit;

pub struct Environment {
    values: Vec<(&'static str, PathBuf)>,
    /// Folders that go first in a search path.
    prefixes: Vec<(&'static str, PathBuf)>,
}

impl Environment {
    pub fn around(library: &Path) -> Result<Self> {
        let library_folder = library.parent().unwrap_or(library).to_owned();
        let toolkit = Toolkit::around(library)?;
        let roots = ["CUDA_HOME", "CUDA_PATH"].map(|name| (name, toolkit.root.clone()));
        Ok(Self {
            // The two common OpenCL loaders each read one.
            values: ["OCL_ICD_VENDORS", "OCL_ICD_FILENAMES"]
                .map(|name| (name, library.to_owned()))
                .into_iter()
                .chain(roots)
                .collect(),
            prefixes: vec![
                ("LD_LIBRARY_PATH", library_folder.clone()),
                // The linker writes this into programs, which then find the library in any shell.
                ("LD_RUN_PATH", library_folder),
                ("PATH", toolkit.commands()),
                // For Makefiles that give the host's compiler the folders of a toolkit that is not there.
                ("LIBRARY_PATH", toolkit.libraries()),
                ("C_INCLUDE_PATH", toolkit.headers()),
                ("CPLUS_INCLUDE_PATH", toolkit.headers()),
            ],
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
