//! Why a launch ends early.

use warploom_ir::{Location, Space};

use crate::services::ServiceError;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{kind}")]
pub struct Fault {
    pub kind: FaultKind,
    pub place: Place,
}

/// A thread, and the line that it has reached.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Place {
    pub location: Location,
    pub block: [u32; 3],
    pub thread: [u32; 3],
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FaultKind {
    #[error("address {address:#x} lies outside {} memory", space.name())]
    OutOfBounds { space: Space, address: u64 },
    #[error("{} address {address:#x} is misaligned", space.name())]
    Misaligned { space: Space, address: u64 },
    #[error("a thread trapped")]
    Trap,
    #[error("a call through the pointer {address:#x} finds no function of its type")]
    BadCall { address: u64 },
    #[error("the call stack overflowed")]
    StackOverflow,
    #[error("a thread has more than {limit} registers in use at once")]
    TooManyRegisters { limit: u32 },
    #[error("all threads of a block wait at barriers that cannot complete")]
    Deadlock,
    /// [`crate::Supervisor::may_continue`] said no.
    #[error("the launch was interrupted")]
    Interrupted,
    #[error(transparent)]
    Service(#[from] ServiceError),
}
