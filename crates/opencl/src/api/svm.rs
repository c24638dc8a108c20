//! Shared virtual memory. The host and the devices see the same bytes, which a GPU's driver moves by itself.

use std::ffi::c_void;
use std::sync::Arc;

use opencl_sys::*;
use warploom_runtime::{self as runtime, Address, Copy3d, Fill3d};

use super::arguments::{HostAddress, In, UserData};
use super::memory::{KERNEL_ACCESS, check_flags, check_map_flags, check_migration_flags};
use super::transfer::{disjoint_copy, pattern};
use crate::error::{Result, require};
use crate::objects::context::Context;
use crate::objects::handle;
use crate::objects::queue::{Command, Queue};

type FreeCallback = unsafe extern "C" fn(cl_command_queue, cl_uint, *mut *mut c_void, *mut c_void);

pub fn allocate(context: Arc<Context>, flags: cl_svm_mem_flags, size: u64, alignment: cl_uint) -> Result<*mut c_void> {
    check_flags(flags & KERNEL_ACCESS)?;
    let all_have = |needed| context.devices.iter().all(|device| device.svm_capabilities() & needed != 0);
    let supported = match flags & !KERNEL_ACCESS {
        0 => true,
        CL_MEM_SVM_FINE_GRAIN_BUFFER => all_have(CL_DEVICE_SVM_FINE_GRAIN_BUFFER),
        rest => rest == CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS && all_have(CL_DEVICE_SVM_ATOMICS),
    };
    let alignment = u64::from(alignment.max(1));
    let fits = (1..=context.max_allocation()).contains(&size);
    require(supported && fits && alignment.is_power_of_two(), CL_INVALID_VALUE)?;
    Ok(context.allocate_shared(size, alignment)? as *mut c_void)
}

pub fn free(context: Arc<Context>, HostAddress(address): HostAddress) -> Result {
    context.free_shared(address);
    Ok(())
}

pub fn enqueue_free(
    queue: &Arc<Queue>,
    count: cl_uint,
    pointers: In<*mut c_void>,
    callback: Option<FreeCallback>,
    data: UserData,
) -> Result<Command> {
    let mut addresses = Vec::from_iter(pointers.optional(count)?.iter().map(|&pointer| pointer as Address));
    let queue = queue.clone();
    Ok(Command::host(CL_COMMAND_SVM_FREE, move || match callback {
        // SAFETY: the program gave this callback with this data, and `addresses` holds `count` pointers.
        Some(callback) => unsafe { callback(handle::expose(&queue), count, addresses.as_mut_ptr().cast(), data.get()) },
        None => addresses.into_iter().for_each(|address| queue.context.free_shared(address)),
    }))
}

/// Refuses a range that starts in a shared allocation and runs past its end. Any other is the program's own memory.
fn check_range(queue: &Queue, address: Address, size: u64) -> Result {
    require(queue.context.shared_bytes_from(address).is_none_or(|rest| size <= rest), CL_INVALID_VALUE)
}

pub fn copy(
    queue: &Arc<Queue>,
    blocking: bool,
    HostAddress(to): HostAddress,
    HostAddress(from): HostAddress,
    size: u64,
) -> Result<Command> {
    check_range(queue, to, size).and(check_range(queue, from, size))?;
    Ok(disjoint_copy(CL_COMMAND_SVM_MEMCPY, Copy3d::linear(to, from, size))?.blocking(blocking))
}

pub fn fill(
    queue: &Arc<Queue>,
    HostAddress(to): HostAddress,
    bytes: In<c_void>,
    length: usize,
    size: u64,
) -> Result<Command> {
    check_range(queue, to, size)?;
    let fill = Fill3d::linear(to, size, pattern(bytes, length, to, size)?);
    Ok(Command::new(CL_COMMAND_SVM_MEMFILL, runtime::Command::Fill(fill)))
}

pub fn map(
    queue: &Arc<Queue>,
    blocking: bool,
    flags: cl_map_flags,
    HostAddress(address): HostAddress,
    size: u64,
) -> Result<Command> {
    require(size > 0, CL_INVALID_VALUE)?;
    check_map_flags(flags).and(check_range(queue, address, size))?;
    Ok(Command::empty(CL_COMMAND_SVM_MAP).blocking(blocking))
}

pub fn unmap(_: &Arc<Queue>, _: HostAddress) -> Result<Command> {
    Ok(Command::empty(CL_COMMAND_SVM_UNMAP))
}

pub fn migrate(
    queue: &Arc<Queue>,
    count: cl_uint,
    pointers: In<*const c_void>,
    sizes: In<usize>,
    flags: cl_mem_migration_flags,
) -> Result<Command> {
    for (index, &pointer) in pointers.required(count)?.iter().enumerate() {
        require(!pointer.is_null(), CL_INVALID_VALUE)?;
        check_range(queue, pointer as Address, sizes.read_at(index).unwrap_or(0) as u64)?;
    }
    check_migration_flags(flags)?;
    Ok(Command::empty(CL_COMMAND_SVM_MIGRATE_MEM))
}
