//! Puts a fault into the user's terms, in the same words for both engines.

use warploom_interp::services::ServiceError;
use warploom_interp::{self as interp, Place};
use warploom_ir::{Module, Space};
use warploom_runtime::{Address, FaultKind};

use super::workspace::Workspace;
use super::{Execution, Failure};
use crate::kernel::located;
use crate::memory::Memory;
use crate::trap::Trap;

/// An address below this is a null pointer with an index or a field's offset.
const NEAR_NULL: Address = 64 << 20;

fn fault(kind: FaultKind, cause: impl Into<String>) -> Failure {
    Failure::Fault(kind, cause.into())
}

pub fn trapped() -> Failure {
    fault(FaultKind::Trap, "a thread trapped")
}

pub fn stack_overflow() -> Failure {
    fault(FaultKind::StackOverflow, "stack overflow")
}

pub fn no_room_to_wait() -> Failure {
    fault(FaultKind::Deadlock, "its blocks wait for one another, and there is no memory to start more of them")
}

fn outside(space: Space) -> Failure {
    fault(FaultKind::IllegalAddress, format!("illegal access outside of {} memory", space.name()))
}

pub fn of_trap(trap: Trap, execution: &Execution, workspace: &Workspace) -> Failure {
    match trap {
        Trap::Access(Some(address)) if workspace.shared.surrounds(address) => outside(Space::Shared),
        Trap::Access(Some(address)) if workspace.scratch.surrounds(address) => outside(Space::Local),
        Trap::Access(Some(address)) if address < NEAR_NULL && execution.kernel.traits.uses_heap => {
            let hint = "through a null pointer, which `malloc` gives once the kernels' heap is used up";
            fault(FaultKind::IllegalAddress, format!("illegal access to address {address:#x} ({hint})"))
        }
        Trap::Access(Some(address)) => {
            let hint = whereabouts(address, &execution.context.memory);
            fault(FaultKind::IllegalAddress, format!("illegal access to address {address:#x}{hint}"))
        }
        Trap::Access(None) => fault(FaultKind::IllegalAddress, "illegal access through an invalid pointer"),
        Trap::StackOverflow => stack_overflow(),
        Trap::IllegalInstruction => fault(FaultKind::IllegalInstruction, "illegal instruction"),
        Trap::Interrupted => Failure::Interrupted,
    }
}

fn whereabouts(address: Address, memory: &Memory) -> String {
    if address < NEAR_NULL {
        return " (through a null pointer)".into();
    }
    match memory.allocation_near(address).filter(|_| memory.is_reachable(address)) {
        Some(near) if address >= near.end() => {
            format!(" ({} bytes past the end of the nearest allocation, of {} bytes)", address - near.end(), near.size)
        }
        Some(near) if address < near.address => {
            format!(" ({} bytes before the nearest allocation, of {} bytes)", near.address - address, near.size)
        }
        _ => String::new(),
    }
}

pub fn of_service(error: ServiceError) -> Failure {
    let kind = match error {
        ServiceError::Assertion(_) => FaultKind::Assert,
        ServiceError::InvalidFree(_) => FaultKind::IllegalAddress,
    };
    fault(kind, error.to_string())
}

pub fn of_interpreter(kind: interp::FaultKind) -> Failure {
    use interp::FaultKind::*;
    match kind {
        OutOfBounds { space, .. } => outside(space),
        Misaligned { .. } => fault(FaultKind::MisalignedAddress, kind.to_string()),
        BadCall { .. } => fault(FaultKind::Trap, kind.to_string()),
        Deadlock => fault(FaultKind::Deadlock, kind.to_string()),
        TooManyRegisters { .. } => fault(FaultKind::StackOverflow, kind.to_string()),
        Trap => trapped(),
        StackOverflow => stack_overflow(),
        Interrupted => Failure::Interrupted,
        Service(error) => of_service(error),
    }
}

/// The interpreter knows the thread and the line. An assertion's message has them already.
pub fn with_place(failure: Failure, Place { location, block, thread }: Place, module: &Module) -> Failure {
    match failure {
        Failure::Fault(kind, cause) if kind != FaultKind::Assert => {
            let [block, thread] = [block, thread].map(|[x, y, z]| format!("[{x},{y},{z}]"));
            fault(kind, located(module, &format!("{cause}, in thread {thread} of block {block}"), location))
        }
        other => other,
    }
}
