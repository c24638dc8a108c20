//! Errors, versions, and the profiler's marks.

use std::ffi::c_char;

use super::prelude::*;
use crate::entry::LAST_ERROR;

/// CUDA 12.0, as `CUDART_VERSION` says.
const VERSION: i32 = 12000;

#[unsafe(no_mangle)]
extern "C" fn cudaGetLastError() -> Status {
    LAST_ERROR.replace(cudaSuccess)
}

#[unsafe(no_mangle)]
extern "C" fn cudaPeekAtLastError() -> Status {
    LAST_ERROR.get()
}

#[unsafe(no_mangle)]
extern "C" fn cudaGetErrorName(status: Status) -> *const c_char {
    status.name().as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn cudaGetErrorString(status: Status) -> *const c_char {
    status.description().as_ptr()
}

#[apply(entry)]
pub fn cudaDriverGetVersion(version: Out<i32>) -> Result {
    version.set(VERSION)
}

#[apply(entry)]
fn cudaRuntimeGetVersion(version: Out<i32>) -> Result {
    version.set(VERSION)
}

/// Has no effect unless a profiler is attached.
#[apply(entry)]
pub fn cudaProfilerStart() -> Result {
    Context::current().map(drop)
}

#[apply(entry)]
pub fn cudaProfilerStop() -> Result {
    Context::current().map(drop)
}
