//! Errors are the specification's own status codes.

use opencl_sys::*;
use warploom_runtime::Error;
use warploom_runtime::calls::{self, Cause};

pub type Result<T = ()> = std::result::Result<T, cl_int>;

/// States one of the specification's rules beside the code that breaking it gives.
pub fn require(rule: bool, code: cl_int) -> Result {
    if rule { Ok(()) } else { Err(code) }
}

/// Like [`require`], with the cause for a checker.
pub fn require_because(rule: bool, code: cl_int, cause: impl FnOnce() -> String) -> Result {
    require(rule, code).inspect_err(|_| calls::explain(|| Cause::new(cause())))
}

/// For an error by which programs find out what there is, and which a checker lets pass.
pub fn absent(code: cl_int) -> cl_int {
    calls::answer_no();
    code
}

pub fn code_of(error: Error) -> cl_int {
    calls::explain(|| Cause::from(&error));
    match error {
        Error::OutOfMemory => CL_MEM_OBJECT_ALLOCATION_FAILURE,
        Error::DependencyFailed => CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
        Error::Cancelled(status) => status,
        _ => CL_OUT_OF_RESOURCES,
    }
}
