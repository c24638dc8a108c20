//! Making buffers and sub-buffers.

use std::ffi::c_void;
use std::sync::Arc;

use opencl_sys::*;
use warploom_runtime::Copy3d;

use super::arguments::{In, pairs};
use super::memory::{check_flags, check_host_pointer, check_initial_contents, check_properties, inherit_flags};
use crate::error::{Result, require};
use crate::objects::context::Context;
use crate::objects::device::BASE_ALIGNMENT;
use crate::objects::memory::Memory;
use crate::objects::storage::Storage;

pub fn create(context: Arc<Context>, flags: cl_mem_flags, size: u64, host: *mut c_void) -> Result<Arc<Memory>> {
    create_with_properties(context, In::ABSENT, flags, size, host)
}

pub fn create_with_properties(
    context: Arc<Context>,
    properties: In<cl_mem_properties>,
    flags: cl_mem_flags,
    size: u64,
    host: *mut c_void,
) -> Result<Arc<Memory>> {
    let properties = check_properties(properties, &[CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT])?;
    check_flags(flags)?;
    check_initial_contents(flags, flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR) != 0)?;
    require((1..=context.max_allocation()).contains(&size), CL_INVALID_BUFFER_SIZE)?;
    let is_addressed = pairs(&properties).any(|pair| pair == (CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT, 1));
    let new = || if is_addressed { Storage::at_one_address(&context, size) } else { Storage::new(&context, size) };
    let storage = match check_host_pointer(flags, host)? {
        Some(host) if flags & CL_MEM_USE_HOST_PTR != 0 => {
            require(context.shared_bytes_from(host).is_none_or(|rest| size <= rest), CL_INVALID_BUFFER_SIZE)?;
            // Aligning the bytes for its kernels is the program's own duty.
            match Storage::in_place(&context, host, size, 1).filter(|it| !is_addressed || it.replicas().is_none()) {
                Some(storage) => storage,
                // SAFETY: the program gives `size` bytes.
                None => unsafe { new()?.standing_for(&context, host) }?,
            }
        }
        Some(host) => {
            let storage = new()?;
            // SAFETY: the program gives `size` bytes.
            unsafe { storage.initialise(&context, Copy3d::linear(0, host, size)) }?;
            storage
        }
        None => new()?,
    };
    Ok(Memory::new(context, flags, properties, storage, None))
}

pub fn create_sub_buffer(
    parent: Arc<Memory>,
    flags: cl_mem_flags,
    create_type: cl_buffer_create_type,
    region: In<c_void>,
) -> Result<Arc<Memory>> {
    require(parent.image.is_none() && parent.storage.parent.is_none(), CL_INVALID_MEM_OBJECT)?;
    let flags = inherit_flags(flags, &parent)?;
    require(create_type == CL_BUFFER_CREATE_TYPE_REGION, CL_INVALID_VALUE)?;
    let cl_buffer_region { origin, size } = region.cast().read().ok_or(CL_INVALID_VALUE)?;
    require(size > 0, CL_INVALID_BUFFER_SIZE)?;
    let context = parent.context.clone();
    let storage = Storage::within(parent, origin as u64, size as u64)?;
    require(origin.is_multiple_of(BASE_ALIGNMENT), CL_MISALIGNED_SUB_BUFFER_OFFSET)?;
    Ok(Memory::new(context, flags, Vec::new(), storage, None))
}
