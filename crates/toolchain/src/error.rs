use std::io;
use std::path::{Path, PathBuf};

use crate::clang::OLDEST_VERSION;

pub type Result<T> = std::result::Result<T, Error>;

const INSTALL_LINE: &str = "sudo apt install clang-22 g++";
const WITHOUT_ROOT: &str = "or without root, from conda-forge:\n    conda install -c conda-forge clangxx=22 gxx";

/// Why the toolchain could not do its part. The text is ready to show to a user.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("found no clang {OLDEST_VERSION} or newer. Install it with:\n    {INSTALL_LINE}\n{WITHOUT_ROOT}")]
    NoClang,
    #[error(
        "WARPLOOM_CLANG names {}, which {reason}. Unset it, or install clang {OLDEST_VERSION} with:\n    {INSTALL_LINE}\n\
         {WITHOUT_ROOT}",
        path.display()
    )]
    UnusableClang { path: PathBuf, reason: String },
    #[error("found no {}. Install the system's C++ toolchain with:\n    {INSTALL_LINE}\n{WITHOUT_ROOT}", .0.display())]
    NoHostTool(PathBuf),
    /// The input asks for something that cannot be done.
    #[error("{0}")]
    Refused(String),
    /// clang ran and refused its input. `log` is all that it wrote to stderr.
    #[error("{}", log.trim_end())]
    Compile { log: String },
    #[error("cannot {action}: {cause}")]
    Io { action: String, cause: String },
}

const MOST_SOURCE_BYTES: u64 = 256 << 20;

pub(crate) fn check_source_size(name: &Path, bytes: u64) -> Result<()> {
    let log = || {
        format!("{}: error: the source is larger than the limit of {} MiB\n", name.display(), MOST_SOURCE_BYTES >> 20)
    };
    if bytes > MOST_SOURCE_BYTES { Err(Error::Compile { log: log() }) } else { Ok(()) }
}

/// Adds what was being attempted to an I/O error.
pub trait Context<T> {
    /// `action` completes "cannot ...".
    fn context(self, action: &str) -> Result<T>;
    /// `verb` and `path` complete "cannot ...".
    fn on_path(self, verb: &str, path: &Path) -> Result<T>;
}

impl<T> Context<T> for io::Result<T> {
    fn context(self, action: &str) -> Result<T> {
        self.map_err(|cause| Error::Io { action: action.to_owned(), cause: cause.to_string() })
    }

    fn on_path(self, verb: &str, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::Io { action: format!("{verb} {}", path.display()), cause: cause.to_string() })
    }
}
