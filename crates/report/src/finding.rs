//! One cause of trouble in a program.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

macro_rules! kinds {
    ($($kind:ident $name:literal $meaning:literal,)*) => {
        /// In the order of a report: what is likely to be a cause comes before what may be its effect.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
        pub enum Kind {
            $(#[doc = $meaning] #[serde(rename = $name)] $kind,)*
        }

        impl Kind {
            pub const ALL: &[Self] = &[$(Self::$kind),*];

            pub fn name(self) -> &'static str {
                [$($name),*][self as usize]
            }

            pub fn meaning(self) -> &'static str {
                [$($meaning),*][self as usize]
            }
        }
    };
}

kinds! {
    InvalidLaunch "invalid-launch" "A launch fails.",
    ApiError "api-error" "A call to CUDA or OpenCL fails.",
    OutOfBounds "out-of-bounds" "An access lies outside the allocation or array that its pointer comes from.",
    Misaligned "misaligned" "An access is off the alignment of its type.",
    UseAfterFree "use-after-free" "An access goes through a pointer to freed memory.",
    HostPointer "host-pointer" "A kernel touches ordinary host memory or another device's, or the host touches device memory.",
    ReadOnlyWrite "read-only-write" "A kernel writes a read-only buffer.",
    BarrierDivergence "barrier-divergence" "The threads of a block do not all reach the same barrier.",
    Race "race" "Two unordered accesses touch one byte, and at least one writes.",
    Uninitialized "uninitialized" "A kernel computes with memory that nothing has written.",
    Leak "leak" "Device memory is not freed at exit.",
}

impl FromStr for Kind {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        Self::ALL.iter().copied().find(|kind| kind.name() == name).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|kind| kind.name()).collect();
            format!("`{name}` is no kind of finding; the kinds are {}", names.join(", "))
        })
    }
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
