//! Initialisation, errors, and finding functions.

use std::ffi::{CStr, CString, c_char, c_void};

use warploom_runtime::report;
use warploom_toolchain::store::LIBRARY_FILE;

use super::{at_any_time, text};
use crate::api::prelude::*;
use crate::api::status::cudaDriverGetVersion;

const RUNTIME_VERSION: i32 = 12000;
const SYMBOL_FOUND: u32 = 0;
const SYMBOL_NOT_FOUND: u32 = 1;

/// The versions of CUDA from which a name stands for a function with other parameters, and that function's suffix.
#[rustfmt::skip]
const REVISIONS: &[(i32, &str, &[&str])] = &[
    (11030, "_v2", &["cuStreamGetCaptureInfo"]),
    (11040, "_v3", &["cuCtxCreate"]),
    (12000, "_v2", &["cuGetProcAddress", "cuGraphExecUpdate"]),
    (12020, "_v2", &["cuMemAdvise", "cuMemPrefetchAsync"]),
    (12030, "_v3", &["cuStreamGetCaptureInfo"]),
    (12030, "_v2", &[
        "cuGraphGetEdges", "cuGraphAddDependencies", "cuGraphRemoveDependencies", "cuGraphNodeGetDependencies",
        "cuGraphNodeGetDependentNodes", "cuStreamUpdateCaptureDependencies",
    ]),
    (12050, "_v4", &["cuCtxCreate"]),
    (12050, "_v2", &["cuStreamGetCtx"]),
    (13000, "_v2", &["cuCtxGetDevice", "cuCtxSynchronize"]),
];

fn exported_name(name: &str, version: i32) -> String {
    let revision = REVISIONS.iter().rfind(|(since, _, names)| *since <= version && names.contains(&name));
    let suffix = if name == "cuGraphInstantiate" { "_v2" } else { revision.map_or("", |(_, suffix, _)| suffix) };
    format!("{name}{suffix}")
}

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

#[apply(at_any_time)]
unsafe fn cuGetProcAddress(name: *const c_char, function: Out<*mut c_void>, version: i32, flags: u64) -> Result {
    let mut outcome = SYMBOL_FOUND;
    // SAFETY: the program gives a C string.
    unsafe { cuGetProcAddress_v2(name, function, version, flags, Out::to(&mut outcome)) }?;
    if outcome == SYMBOL_FOUND { Ok(()) } else { Err(cudaErrorSymbolNotFound) }
}

/// A program that asks for per-thread default streams gets the legacy one, which keeps their order.
#[apply(at_any_time)]
unsafe fn cuGetProcAddress_v2(
    name: *const c_char,
    function: Out<*mut c_void>,
    version: i32,
    _flags: u64,
    outcome: Out<u32>,
) -> Result {
    let own_name = CString::new(LIBRARY_FILE).or(Err(cudaErrorUnknown))?;
    // SAFETY: the program gives a C string, and the library that is asked is this one, which is never unloaded.
    let found = unsafe {
        let name = CString::new(exported_name(&text(name)?.to_string_lossy(), version)).or(Err(cudaErrorUnknown))?;
        let own = libc::dlopen(own_name.as_ptr(), libc::RTLD_NOW | libc::RTLD_NOLOAD);
        if name.to_bytes().starts_with(b"cu") { libc::dlsym(own, name.as_ptr()) } else { std::ptr::null_mut() }
    };
    outcome.offer(if found.is_null() { SYMBOL_NOT_FOUND } else { SYMBOL_FOUND });
    function.set(found)
}

#[apply(entry)]
unsafe fn cudaGetDriverEntryPoint(
    name: *const c_char,
    found: Out<*mut c_void>,
    flags: u64,
    outcome: Out<u32>,
) -> Result {
    // SAFETY: the program gives a C string.
    unsafe { cuGetProcAddress_v2(name, found, RUNTIME_VERSION, flags, outcome) }
}

#[apply(entry)]
unsafe fn cudaGetDriverEntryPointByVersion(
    name: *const c_char,
    function: Out<*mut c_void>,
    version: i32,
    flags: u64,
    outcome: Out<u32>,
) -> Result {
    // SAFETY: the program gives a C string.
    unsafe { cuGetProcAddress_v2(name, function, version, flags, outcome) }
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
