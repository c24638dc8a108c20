//! What the command asks of a checked process, and what that sends back.

use std::ffi::OsString;

use serde::{Deserialize, Serialize};

use crate::{Finding, Kind, names_kernel};

/// What to look at. An empty list stands for all.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Selection {
    pub kinds: Vec<Kind>,
    /// Patterns.
    pub kernels: Vec<String>,
}

impl Selection {
    pub fn has_kind(&self, kind: Kind) -> bool {
        self.kinds.is_empty() || self.kinds.contains(&kind)
    }

    pub fn has_kernel(&self, kernel: &str) -> bool {
        self.kernels.is_empty() || self.kernels.iter().any(|pattern| names_kernel(pattern, kernel))
    }

    pub fn has(&self, finding: &Finding) -> bool {
        self.has_kind(finding.kind) && finding.kernel.as_ref().is_none_or(|kernel| self.has_kernel(kernel))
    }
}

/// An instruction of host code. Only the command reads line tables, so that the program pays nothing for them.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Frame {
    /// The executable or the shared library.
    pub object: OsString,
    /// As that file numbers it.
    pub address: u64,
}

/// The program's calls in progress, innermost first.
pub type Stack = Vec<Frame>;

#[derive(Debug, Serialize, Deserialize)]
pub enum Record {
    /// The process launches this kernel for the first time.
    Kernel(String),
    Finding(Box<Occurrence>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Occurrence {
    pub finding: Finding,
    /// For a finding in host code, whose places are still to be found.
    pub stack: Option<Stack>,
    /// What the host did elsewhere, such as "allocated here".
    pub history: Vec<(String, Stack)>,
}
