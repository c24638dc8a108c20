//! Contexts.

use std::ffi::{CString, c_char, c_void};
use std::ptr;
use std::sync::Arc;

use opencl_sys::*;

use super::arguments::{In, Notify, UserData, objects, pairs};
use super::info::{Answer, Info};
use super::{device, gl_sharing};
use crate::error::{Result, require};
use crate::objects::context::{Context, Listener};
use crate::objects::device::{Device, distinct};
use crate::objects::handle::{self, Object};
use crate::objects::platform::Platform;

type ErrorCallback = unsafe extern "C" fn(*const c_char, *const c_void, usize, *mut c_void);

pub fn create(
    properties: In<cl_context_properties>,
    count: cl_uint,
    devices: In<cl_device_id>,
    callback: Option<ErrorCallback>,
    data: UserData,
) -> Result<Arc<Context>> {
    create_with(properties, callback, data, || Ok(distinct(objects(devices.required(count)?)?)))
}

pub fn create_from_type(
    properties: In<cl_context_properties>,
    device_type: cl_device_type,
    callback: Option<ErrorCallback>,
    data: UserData,
) -> Result<Arc<Context>> {
    create_with(properties, callback, data, || device::of_type(device_type))
}

fn create_with(
    properties: In<cl_context_properties>,
    callback: Option<ErrorCallback>,
    data: UserData,
    devices: impl FnOnce() -> Result<Vec<Arc<Device>>>,
) -> Result<Arc<Context>> {
    let properties = checked_properties(properties)?;
    data.needs(callback)?;
    let (devices, opengl) = (devices()?, gl_sharing::share_group(&properties)?);
    Ok(Context::new(devices, properties, opengl, callback.map(|callback| listener(callback, data))))
}

pub fn checked_properties(properties: In<cl_context_properties>) -> Result<Vec<cl_context_properties>> {
    let properties = properties.properties(CL_INVALID_PROPERTY)?;
    for (name, value) in pairs(&properties) {
        match name {
            CL_CONTEXT_PLATFORM => drop(handle::look_up::<Platform>(value as cl_platform_id)?),
            CL_CONTEXT_INTEROP_USER_SYNC => require(matches!(value, 0 | 1), CL_INVALID_PROPERTY)?,
            _ => require(gl_sharing::PROPERTIES.contains(&name), CL_INVALID_PROPERTY)?,
        }
    }
    Ok(properties)
}

fn listener(callback: ErrorCallback, data: UserData) -> Listener {
    Box::new(move |message| {
        let message = CString::new(message).unwrap_or_default();
        // SAFETY: the program gave this callback with this data, and the message outlives the call.
        unsafe { callback(message.as_ptr(), ptr::null(), 0, data.get()) };
    })
}

pub fn get_info(context: Arc<Context>, name: cl_context_info) -> Result<Info> {
    Ok(match name {
        CL_CONTEXT_REFERENCE_COUNT => context.handle().references().info(),
        CL_CONTEXT_NUM_DEVICES => (context.devices.len() as cl_uint).info(),
        CL_CONTEXT_DEVICES => context.devices.info(),
        CL_CONTEXT_PROPERTIES => context.properties.info(),
        _ => return Err(CL_INVALID_VALUE),
    })
}

pub fn set_destructor_callback(context: Arc<Context>, callback: Notify, data: UserData) -> Result {
    context.destructors.push(data.destructor(callback, &context)?);
    Ok(())
}
