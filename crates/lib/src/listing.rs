//! The entry through which the `warploom` command asks about the devices.

use std::ffi::{CString, c_char, c_int, c_void};
use std::panic::catch_unwind;

use warploom_runtime::{DeviceInfo, DeviceKind};

type LineCallback = unsafe extern "C" fn(text: *const c_char, user: *mut c_void);

/// Calls `line` with a description of each chosen device and returns 0, or with the reason why there is none and
/// returns 1.
///
/// # Safety
/// `line` can be called with `user`.
#[unsafe(no_mangle)]
unsafe extern "C" fn warploomListDevices(line: LineCallback, user: *mut c_void) -> c_int {
    let (lines, status) = match catch_unwind(crate::devices) {
        Ok(Ok(devices)) => (devices.iter().map(|device| describe(device.info())).collect(), 0),
        Ok(Err(error)) => (vec![error.to_string()], 1),
        Err(_) => (vec!["the devices could not be opened".to_owned()], 1),
    };
    for text in lines.into_iter().flat_map(CString::new) {
        // SAFETY: the caller guarantees the callback.
        unsafe { line(text.as_ptr(), user) };
    }
    status
}

fn describe(info: &DeviceInfo) -> String {
    let (kind, unit) = match info.kind {
        DeviceKind::Cpu => ("cpu", "thread"),
        DeviceKind::Gpu => ("gpu", "multiprocessor"),
    };
    let DeviceInfo { name, compute_units, capability, .. } = info;
    let plural = if *compute_units == 1 { "" } else { "s" };
    let gibibytes = info.memory_bytes as f64 / f64::from(1 << 30);
    format!("{kind}  {name}  {compute_units} {unit}{plural}, {gibibytes:.1} GiB, compute capability {capability}")
}
