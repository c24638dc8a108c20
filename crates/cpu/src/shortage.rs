//! Says that `--memory` has refused an allocation, but only once the program fails: many programs cope with it.

use std::ffi::{c_int, c_void};
use std::sync::{Mutex, Once};

use warploom_runtime::{MemoryUsage, report};

use crate::fork::unpoisoned;

/// The size of the latest allocation that was refused, and the device's memory then.
static UNTOLD: Mutex<Option<(u64, MemoryUsage)>> = Mutex::new(None);

pub fn note(size: u64, usage: MemoryUsage) {
    unsafe extern "C" {
        fn on_exit(function: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
    }
    extern "C" fn tell_after_failure(status: c_int, _: *mut c_void) {
        if status != 0 {
            tell();
        }
    }
    static HOOK: Once = Once::new();
    // SAFETY: the hook is a plain function of a library that is never unloaded.
    HOOK.call_once(|| _ = unsafe { on_exit(tell_after_failure, std::ptr::null_mut()) });
    *unpoisoned(UNTOLD.lock()) = Some((size, usage));
}

pub fn tell() {
    if let Some((size, MemoryUsage { free, total })) = unpoisoned(UNTOLD.lock()).take() {
        let [size, used, total] = [size, total - free, total].map(|bytes| bytes as f64 / f64::from(1 << 20));
        report(format_args!(
            "out of device memory: {size:.1} MiB were asked for with {used:.1} MiB in use, and --memory allows \
             {total:.1} MiB"
        ));
    }
}
