//! Memory and events that processes share, on devices that work in the host's memory.
//!
//! Both lie in files without a name. A handle tells where another process finds such a file under `/proc`.

mod event;
pub mod file;
mod memory;

pub use event::SharedEvent;
pub use file::Ticket;
pub use memory::{Export, Import, memory_file};

use warploom_runtime::report;

use crate::context::Context;
use crate::error::*;

pub fn require_support(context: &Context) -> Result {
    if context.device.info().shares_host_memory {
        return Ok(());
    }
    report("processes can share memory and events on the CPU only");
    Err(cudaErrorNotSupported)
}
