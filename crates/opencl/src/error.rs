//! Errors are the specification's own status codes.

use opencl_sys::*;
use warploom_runtime::Error;

pub type Result<T = ()> = std::result::Result<T, cl_int>;

/// States one of the specification's rules beside the code that breaking it gives.
pub fn require(rule: bool, code: cl_int) -> Result {
    if rule { Ok(()) } else { Err(code) }
}

pub fn code_of(error: Error) -> cl_int {
    match error {
        Error::OutOfMemory => CL_MEM_OBJECT_ALLOCATION_FAILURE,
        Error::DependencyFailed => CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
        Error::Cancelled(status) => status,
        _ => CL_OUT_OF_RESOURCES,
    }
}
