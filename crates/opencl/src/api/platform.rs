//! The platform, and the extensions of the API.

use std::sync::Arc;

use opencl_sys::*;
use warploom_toolchain::opencl::EXTENSIONS;

use super::arguments::Out;
use super::info::{Answer, Info, Versioned, deliver_list, version};
use crate::error::{Result, absent};
use crate::objects::handle;
use crate::objects::platform::Platform;

pub const NAME: &str = "Warploom";
pub const PROFILE: &str = "FULL_PROFILE";
pub const VERSION: &str = concat!("OpenCL 3.0 Warploom ", env!("CARGO_PKG_VERSION"));
pub const NUMERIC_VERSION: cl_version = version(3, 0);

/// The extensions that leave the kernel language as it is.
const API_EXTENSIONS: &[&str] = &[
    "cl_ext_buffer_device_address",
    "cl_ext_image_from_buffer",
    "cl_ext_image_requirements_info",
    "cl_ext_immutable_memory_objects",
    "cl_khr_create_command_queue",
    "cl_khr_device_uuid",
    "cl_khr_extended_versioning",
    "cl_khr_gl_sharing",
    "cl_khr_icd",
    "cl_khr_il_program",
    "cl_khr_image2d_from_buffer",
    "cl_khr_spirv_extended_debug_info",
    "cl_khr_spirv_linkonce_odr",
    "cl_khr_spirv_no_integer_wrap_decoration",
    "cl_khr_suggested_local_work_size",
];

pub fn extensions() -> Info {
    [API_EXTENSIONS, EXTENSIONS].concat().join(" ").info()
}

pub fn extensions_with_version() -> Info {
    Vec::from_iter(API_EXTENSIONS.iter().chain(EXTENSIONS).map(|name| Versioned(name, version(1, 0)))).info()
}

pub fn get_ids(capacity: cl_uint, platforms: Out<cl_platform_id>, count: Out<cl_uint>) -> Result {
    deliver_list(capacity, platforms, count, || Ok(vec![handle::expose(Platform::get())]))
}

pub fn get_info(_: Option<Arc<Platform>>, name: cl_platform_info) -> Result<Info> {
    Ok(match name {
        CL_PLATFORM_PROFILE => PROFILE.info(),
        CL_PLATFORM_VERSION => VERSION.info(),
        CL_PLATFORM_NUMERIC_VERSION => NUMERIC_VERSION.info(),
        CL_PLATFORM_NAME | CL_PLATFORM_VENDOR => NAME.info(),
        CL_PLATFORM_EXTENSIONS => extensions(),
        CL_PLATFORM_EXTENSIONS_WITH_VERSION => extensions_with_version(),
        CL_PLATFORM_HOST_TIMER_RESOLUTION => 1u64.info(),
        CL_PLATFORM_ICD_SUFFIX_KHR => "WARPLOOM".info(),
        _ => return Err(absent(CL_INVALID_VALUE)),
    })
}

/// The compiler is a separate process, so there is nothing to unload.
pub fn unload_compiler() -> Result {
    Ok(())
}

pub fn unload_compiler_of(_: Arc<Platform>) -> Result {
    unload_compiler()
}
