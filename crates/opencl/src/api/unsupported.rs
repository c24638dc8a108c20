//! The optional parts of OpenCL 3.0 that no device has: pipes, queues on the device, programs' destructors,
//! OpenGL's events and EGL's own objects. Each call gives the error that the specification asks for.

use std::ffi::c_void;
use std::sync::Arc;

use opencl_sys::*;

use super::arguments::Notify;
use super::info::Info;
use crate::error::Result;
use crate::objects::context::Context;
use crate::objects::event::Event;
use crate::objects::memory::Memory;
use crate::objects::program::Program;
use crate::objects::queue::{Command, Queue};

pub fn create_pipe(
    _: Arc<Context>,
    _: cl_mem_flags,
    _: u32,
    _: u32,
    _: *const cl_pipe_properties,
) -> Result<Arc<Memory>> {
    Err(CL_INVALID_OPERATION)
}

pub fn get_pipe_info(_: cl_mem, _: cl_pipe_info) -> Result<Info> {
    Err(CL_INVALID_MEM_OBJECT)
}

pub fn set_default_device_queue(_: Arc<Context>, _: cl_device_id, _: cl_command_queue) -> Result {
    Err(CL_INVALID_OPERATION)
}

pub fn set_program_release_callback(_: Arc<Program>, _: Notify, _: *mut c_void) -> Result {
    Err(CL_INVALID_OPERATION)
}

/// `clCreateSubDevices` has replaced this call, whose extension is not listed.
pub fn create_sub_devices_ext(_: cl_device_id, _: *const u64, _: u32, _: *mut cl_device_id, _: *mut u32) -> Result {
    Err(CL_INVALID_OPERATION)
}

// The loader exports these calls whatever the driver lists, so they must be safe to make. No context suits them.

pub fn from_gl_sync(_: cl_context, _: cl_GLsync) -> Result<Arc<Event>> {
    Err(CL_INVALID_CONTEXT)
}

pub fn from_egl_image(_: cl_context, _: *mut c_void, _: *mut c_void, _: u64, _: *const isize) -> Result<Arc<Memory>> {
    Err(CL_INVALID_CONTEXT)
}

pub fn from_egl_sync(_: cl_context, _: *mut c_void, _: *mut c_void) -> Result<Arc<Event>> {
    Err(CL_INVALID_CONTEXT)
}

pub fn exchange_with_graphics(_: &Arc<Queue>, _: cl_uint, _: *const cl_mem) -> Result<Command> {
    Err(CL_INVALID_CONTEXT)
}
