//! What an MPI library does on the program's behalf, and is no fault.

use std::path::Path;

use warploom_runtime::rank::Rank;

use super::stack::{self, Trace};

/// How the files of MPI libraries start, and those of their plugins and transports.
const LIBRARIES: [&str; 7] = ["libmpi", "libopen-pal", "libmca_", "mca_", "libuct", "libucm", "libfabric"];

/// MPI may be given device pointers. It passes them to the system, which fails on a fenced page and tells nobody.
pub fn may_touch_device_memory() -> bool {
    Rank::of_this_process().is_some() || stack::has_library(is_part)
}

/// A CUDA-aware MPI learns what a pointer is from the calls that fail for it.
pub fn has_made(call: &Trace) -> bool {
    call.caller().is_some_and(|file| is_part(&file))
}

fn is_part(library: &Path) -> bool {
    let name = library.file_name().unwrap_or_default().as_encoded_bytes();
    LIBRARIES.iter().any(|start| name.starts_with(start.as_bytes()))
}
