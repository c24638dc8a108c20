//! Initialisation, errors, and finding functions.

use std::ffi::{CStr, CString, c_char, c_void};

use warploom_runtime::report;
use warploom_toolchain::store::LIBRARY_FILE;

use super::{at_any_time, text};
use crate::api::prelude::*;
use crate::api::status::cudaDriverGetVersion;

const SYMBOL_FOUND: u32 = 0;
const SYMBOL_NOT_FOUND: u32 = 1;

#[apply(at_any_time)]
fn cuInit(flags: u32) -> Result {
    require(flags == 0)?;
    Context::all().map(drop)
}

#[apply(at_any_time)]
fn cuDriverGetVersion(version: Out<i32>) -> Result {
    cudaDriverGetVersion(version)
}

fn give_text(place: Out<*const c_char>, text: Option<&'static CStr>) -> Result {
    place.set(text.map_or(std::ptr::null(), CStr::as_ptr)).and(require(text.is_some()))
}

#[apply(at_any_time)]
fn cuGetErrorName(status: Status, name: Out<*const c_char>) -> Result {
    give_text(name, status.driver_name())
}

#[apply(at_any_time)]
fn cuGetErrorString(status: Status, description: Out<*const c_char>) -> Result {
    give_text(description, status.driver_name().map(|_| status.description()))
}

/// Each function has one version here.
#[apply(at_any_time)]
unsafe fn cuGetProcAddress_v2(
    name: *const c_char,
    function: Out<*mut c_void>,
    _version: i32,
    _flags: u64,
    outcome: Out<u32>,
) -> Result {
    let own_name = CString::new(LIBRARY_FILE).or(Err(cudaErrorUnknown))?;
    // SAFETY: the program gives a C string, and the library that is asked is this one, which is never unloaded.
    let found = unsafe {
        let (name, own) = (text(name)?, libc::dlopen(own_name.as_ptr(), libc::RTLD_NOW | libc::RTLD_NOLOAD));
        if name.to_bytes().starts_with(b"cu") { libc::dlsym(own, name.as_ptr()) } else { std::ptr::null_mut() }
    };
    outcome.offer(if found.is_null() { SYMBOL_NOT_FOUND } else { SYMBOL_FOUND });
    function.set(found)
}

/// The first call that NVIDIA's own runtime and libraries cannot do without.
#[apply(at_any_time)]
fn cuGetExportTable(table: Out<Address>) -> Result {
    static TOLD: std::sync::Once = std::sync::Once::new();
    TOLD.call_once(|| {
        report("the program uses NVIDIA's own runtime or libraries; build it again from source with `warploom cc`");
    });
    table.offer(0);
    Err(cudaErrorNotSupported)
}
