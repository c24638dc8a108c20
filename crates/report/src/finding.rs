//! One cause of trouble in a program.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    OutOfBounds,
    Misaligned,
    UseAfterFree,
    HostPointer,
    ReadOnlyWrite,
    Race,
    BarrierDivergence,
    Uninitialized,
    InvalidLaunch,
    ApiError,
    Leak,
}

/// A line of the user's source.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    pub file: String,
    pub line: u32,
}

/// What happened at a line, such as "thread 3 of block 0 writes here".
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Label {
    /// Absent in code without line information.
    pub place: Option<Place>,
    pub text: String,
}

/// Findings of one kind, kernel and pair of places have one cause, and their counts add up.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub kind: Kind,
    /// Demangled, without parameters or return type.
    pub kernel: Option<String>,
    /// What went wrong, in one line.
    pub message: String,
    pub at: Label,
    /// The other side of a race, the other barrier, or the load that an uninitialised value came from.
    pub other: Option<Label>,
    /// The start of the allocation that is concerned, in the process that made the finding.
    pub allocation: Option<u64>,
    pub notes: Vec<String>,
    /// A likely remedy.
    pub help: Option<String>,
    pub count: u64,
}
