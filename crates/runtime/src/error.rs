//! Errors, kernel faults, and the line that tells the user about one.

use std::fmt::Display;
use std::io::Write;
use std::sync::Arc;

use crate::Address;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("out of device memory")]
    OutOfMemory,
    #[error("{0}")]
    InvalidValue(String),
    #[error("{0:#x} is not the start of an allocation")]
    NotAllocated(Address),
    #[error("the host memory at {0:#x} is already registered")]
    AlreadyRegistered(Address),
    #[error("no host memory is registered at {0:#x}")]
    NotRegistered(Address),
    /// Holds the log, with the place of the mistake.
    #[error("invalid PTX: {0}")]
    InvalidModule(String),
    #[error("the module has no kernel or variable named `{0}`")]
    NotFound(String),
    #[error(transparent)]
    InvalidLaunch(#[from] LaunchError),
    #[error("{0} is not supported")]
    Unsupported(String),
    #[error(transparent)]
    Fault(Arc<Fault>),
    #[error("an event that the command waited for has failed")]
    DependencyFailed,
    /// The program ended an event with a status of its own.
    #[error("the program ended the event with status {0}")]
    Cancelled(i32),
    /// The device cannot be used as asked: a bad setting, a missing driver.
    #[error("{0}")]
    Unavailable(String),
    /// A vendor's driver failed in a way that no other variant describes.
    #[error("the driver failed with {name} ({code})")]
    Driver { code: i32, name: String },
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        Self::Fault(Arc::new(fault))
    }
}

/// Why a launch cannot start.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LaunchError {
    #[error("a grid of {asked:?} blocks is not within 1 to {limit:?}")]
    Grid { asked: [u32; 3], limit: [u32; 3] },
    #[error("a block of {asked:?} threads is not within 1 to {limit:?}")]
    Block { asked: [u32; 3], limit: [u32; 3] },
    #[error("a block of {asked} threads exceeds the device's limit of {limit}")]
    Threads { asked: u64, limit: u32 },
    #[error("a block of {asked} threads exceeds the kernel's limit of {limit}")]
    KernelThreads { asked: u64, limit: u32 },
    #[error("the kernel requires a block of {required:?} threads, not {asked:?}")]
    RequiredBlock { asked: [u32; 3], required: [u32; 3] },
    #[error("{asked} bytes of shared memory exceed the limit of {limit}")]
    SharedMemory { asked: u64, limit: u32 },
    #[error("the kernel takes {expected} bytes of parameters, not {given}")]
    Parameters { given: usize, expected: usize },
}

impl LaunchError {
    pub fn remedy(&self) -> Option<&'static str> {
        Some(match self {
            Self::Grid { asked, .. } if asked.contains(&0) => {
                "round the number of blocks up: (n + threads - 1) / threads"
            }
            Self::Grid { .. } => "put the large dimension in x, or let each thread loop over several elements",
            Self::Block { asked, .. } if asked.contains(&0) => "give the block at least one thread in each dimension",
            Self::Block { .. } | Self::Threads { .. } | Self::KernelThreads { .. } => {
                "use more blocks of fewer threads; the order is <<<blocks, threads>>>"
            }
            Self::SharedMemory { .. } => {
                "use less, or raise cudaFuncAttributeMaxDynamicSharedMemorySize for the kernel"
            }
            Self::RequiredBlock { .. } | Self::Parameters { .. } => return None,
        })
    }
}

/// What ended a kernel early.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("kernel `{kernel}` failed: {cause}")]
pub struct Fault {
    pub kind: FaultKind,
    /// The name as [`display_name`](crate::display_name) gives it.
    pub kernel: String,
    /// In the user's terms, such as "illegal access at address 0x0".
    pub cause: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    IllegalAddress,
    MisalignedAddress,
    IllegalInstruction,
    StackOverflow,
    Trap,
    Assert,
    Timeout,
    /// Every thread waits for another.
    Deadlock,
}

/// Tells the user something, as one line on stderr.
pub fn report(message: impl Display) {
    // One write keeps lines of several threads apart. With stderr closed there is nobody to tell.
    let _ = std::io::stderr().write_all(format!("warploom: {message}\n").as_bytes());
}
