//! The export by which an OpenCL loader finds the driver.

use std::ffi::{CStr, c_char, c_void};
use std::ptr;

/// # Safety
/// `name` is null or a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetExtensionFunctionAddress(name: *const c_char) -> *mut c_void {
    if name.is_null() {
        return ptr::null_mut();
    }
    // SAFETY: the caller's promise.
    warploom_opencl::function_address(unsafe { CStr::from_ptr(name) }, crate::devices)
}
