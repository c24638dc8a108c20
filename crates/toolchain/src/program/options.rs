//! What a build is asked to do, in terms that belong to no command line.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::Tuning;

/// Settings for every file of one build. The default is nvcc's.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    /// `-D`, `-U`, `-I`, `-isystem` and `-include`, each joined with its value, for host and device code.
    pub preprocessor: Vec<OsString>,
    /// The C++ dialect, such as `c++17`.
    pub standard: Option<String>,
    /// Further flags for host code.
    pub host: Vec<OsString>,
    /// Flags for the link. They follow the objects.
    pub linker: Vec<OsString>,
    /// Compiles plain C and C++, and links, in place of `g++`.
    pub host_compiler: Option<PathBuf>,
    pub float: FloatOptions,
    pub openmp: bool,
    /// Device code may use the functions and variables of other files.
    pub is_relocatable: bool,
    /// Saves the time for the unoptimised device code and the host's line tables, which only the checker uses.
    pub is_never_checked: bool,
    pub tuning: Tuning,
    pub warnings: Warnings,
    /// Whether messages are coloured.
    pub colour: bool,
}

impl Options {
    /// Line tables come first, so that the user's own `-g` wins. The checker names lines of host code by them.
    pub(crate) fn host_flags(&self) -> impl Iterator<Item = OsString> {
        (!self.is_never_checked).then(|| "-g1".into()).into_iter().chain(self.host.iter().cloned())
    }
}

/// How device code may depart from plain IEEE arithmetic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FloatOptions {
    /// Keeps a multiplication and an addition apart.
    pub unfused: bool,
    pub flush_denormals: bool,
    /// Turns `sinf` and its kin into their intrinsics.
    pub approximate: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Warnings {
    Hidden,
    #[default]
    Shown,
    Errors,
}

impl Warnings {
    pub(super) fn flag(self) -> Option<&'static str> {
        match self {
            Self::Hidden => Some("-w"),
            Self::Shown => None,
            Self::Errors => Some("-Werror"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    Cuda,
    Cxx,
    C,
}

/// A file named on the command line.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Input {
    pub path: PathBuf,
    /// `None` for an object or a library, which goes straight to the link.
    pub language: Option<Language>,
}

impl Input {
    /// Tells the kind of a file by its name. `None` if no compiler or linker takes such a file.
    pub fn recognise(path: &Path) -> Option<Self> {
        let extension = path.extension()?.to_str()?;
        let language = match extension.to_ascii_lowercase().as_str() {
            "c" if extension == "C" => Some(Language::Cxx),
            "cu" => Some(Language::Cuda),
            "cc" | "cpp" | "cxx" => Some(Language::Cxx),
            "c" => Some(Language::C),
            "o" | "obj" | "a" | "so" => None,
            _ if path.file_name()?.to_string_lossy().contains(".so.") => None,
            _ => return None,
        };
        Some(Self { path: path.to_owned(), language })
    }
}
