//! The OpenCL 3.0 driver, which programs reach through the system's loader.
//!
//! `api` checks each call's arguments against the specification. `objects` holds what the calls make, on top of the
//! runtime's devices, streams and events. The toolchain compiles OpenCL C and SPIR-V, and `opengl` reaches the
//! objects of a program that also draws.

mod api;
mod error;
mod objects;
mod opengl;
mod status;

use std::ffi::{CStr, c_void};

pub use objects::platform::DeviceSource;

/// Answers `clGetExtensionFunctionAddress`, the one function that a loader needs a driver's library to export.
/// `devices` is called when a program first asks for a device.
pub fn function_address(name: &CStr, devices: DeviceSource) -> *mut c_void {
    objects::handle::DISPATCH.get_or_init(|| &api::dispatch::TABLE);
    objects::platform::Platform::install(devices);
    api::dispatch::function_named(name.to_bytes())
}
