//! Making kernel objects, and setting their arguments.

use std::ffi::{c_char, c_void};
use std::sync::Arc;

use opencl_sys::*;
use warploom_runtime::Address;
use warploom_toolchain::opencl::{Argument, ArgumentKind, ImageAccess, ImageKind, sampler_bits};

use super::arguments::{In, Out};
use super::info::deliver_new;
use crate::error::{Result, require, require_because};
use crate::objects::handle::{self, Object};
use crate::objects::kernel::{Kernel, Value};
use crate::objects::memory::Memory;
use crate::objects::program::Program;
use crate::objects::sampler::Sampler;

pub fn create(program: Arc<Program>, name: In<c_char>) -> Result<Arc<Kernel>> {
    Kernel::new(program, &name.text().ok_or(CL_INVALID_VALUE)?)
}

pub fn create_all(program: Arc<Program>, capacity: cl_uint, kernels: Out<cl_kernel>, count: Out<cl_uint>) -> Result {
    let names = program.kernel_names()?;
    deliver_new(capacity, kernels, count, names.len(), || {
        names.iter().map(|name| Kernel::new(program.clone(), name)).collect()
    })
}

pub fn clone(kernel: Arc<Kernel>) -> Result<Arc<Kernel>> {
    Ok(kernel.duplicate())
}

pub fn argument(kernel: &Kernel, index: cl_uint) -> Result<&Argument> {
    kernel.signature.arguments.get(index as usize).ok_or(CL_INVALID_ARG_INDEX)
}

pub fn set_argument(kernel: Arc<Kernel>, index: cl_uint, size: usize, value: In<c_void>) -> Result {
    let &Argument { kind, ref name, is_const, .. } = argument(&kernel, index)?;
    let expected = if kind == ArgumentKind::LocalPointer { size.max(1) } else { kernel.argument_bytes(index as usize) };
    require_because(size == expected, CL_INVALID_ARG_SIZE, || {
        format!("argument {index} (`{name}`) of `{}` needs a size of {expected}, not {size}", kernel.signature.name)
    })?;
    let handle = || value.cast::<*mut c_void>().read().ok_or(CL_INVALID_ARG_VALUE);
    let value = match kind {
        ArgumentKind::Value => Value::Bytes(value.cast::<u8>().slice(size).ok_or(CL_INVALID_ARG_VALUE)?.into()),
        ArgumentKind::LocalPointer => require(value.is_null(), CL_INVALID_ARG_VALUE).map(|()| Value::Local(size))?,
        ArgumentKind::GlobalPointer => buffer_value(&kernel, handle().ok(), is_const)?,
        ArgumentKind::ConstantPointer => buffer_value(&kernel, handle().ok(), true)?,
        ArgumentKind::Image(kind, access) => image_value(&kernel, handle()?, kind, access)?,
        ArgumentKind::Sampler => sampler_value(&kernel, handle().map_err(|_| Sampler::INVALID)?)?,
    };
    kernel.set_argument(index as usize, value);
    Ok(())
}

fn memory_for(kernel: &Kernel, handle: cl_mem) -> Result<Arc<Memory>> {
    let memory = handle::look_up::<Memory>(handle)?;
    require(Arc::ptr_eq(&memory.context, &kernel.program.context), Memory::INVALID).map(|()| memory)
}

fn buffer_value(kernel: &Kernel, handle: Option<cl_mem>, is_only_read: bool) -> Result<Value> {
    let Some(handle) = handle.filter(|handle| !handle.is_null()) else { return Ok(Value::word(0)) };
    let buffer = memory_for(kernel, handle)?;
    require(buffer.image.is_none(), Memory::INVALID)?;
    require(is_only_read || !buffer.has(CL_MEM_IMMUTABLE_EXT), CL_INVALID_ARG_VALUE)?;
    Ok(Value::Memory(Arc::downgrade(&buffer)))
}

fn image_value(kernel: &Kernel, handle: cl_mem, kind: ImageKind, access: ImageAccess) -> Result<Value> {
    let memory = memory_for(kernel, handle)?;
    let image = memory.image.as_ref().ok_or(Memory::INVALID)?;
    let forbidding = match access {
        ImageAccess::ReadOnly => CL_MEM_WRITE_ONLY,
        ImageAccess::WriteOnly => CL_MEM_READ_ONLY | CL_MEM_IMMUTABLE_EXT,
        ImageAccess::ReadWrite => CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY | CL_MEM_IMMUTABLE_EXT,
    };
    require(image.shape.kind == kind && !memory.has(forbidding), CL_INVALID_ARG_VALUE)?;
    Ok(Value::Memory(Arc::downgrade(&memory)))
}

fn sampler_value(kernel: &Kernel, handle: cl_sampler) -> Result<Value> {
    let sampler = handle::look_up::<Sampler>(handle)?;
    require(Arc::ptr_eq(&sampler.context, &kernel.program.context), Sampler::INVALID)?;
    Ok(Value::word(sampler_bits(sampler.normalized_coordinates, sampler.addressing_mode, sampler.filter_mode)))
}

pub fn set_svm_argument(kernel: Arc<Kernel>, index: cl_uint, pointer: *const c_void) -> Result {
    let context = &kernel.program.context;
    if !pointer.is_null() && context.shared_bytes_from(pointer as Address).is_none() {
        // Nothing says how much of the program's own memory lies behind this pointer.
        context.expect_host_buffer(u64::MAX);
    }
    set_address_argument(kernel, index, pointer as Address)
}

pub fn set_address_argument(kernel: Arc<Kernel>, index: cl_uint, address: Address) -> Result {
    let kind = argument(&kernel, index)?.kind;
    require(matches!(kind, ArgumentKind::GlobalPointer | ArgumentKind::ConstantPointer), CL_INVALID_ARG_VALUE)?;
    kernel.set_argument(index as usize, Value::word(address));
    Ok(())
}

/// Kernels reach all memory without being told of it, so this only checks its arguments.
pub fn set_execution_info(kernel: Arc<Kernel>, name: cl_kernel_exec_info, size: usize, value: In<c_void>) -> Result {
    require(!value.is_null() || size == 0, CL_INVALID_VALUE)?;
    match name {
        CL_KERNEL_EXEC_INFO_SVM_PTRS | CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT => {
            require(size.is_multiple_of(size_of::<Address>()), CL_INVALID_VALUE)
        }
        CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM => {
            require(size == size_of::<cl_bool>(), CL_INVALID_VALUE)?;
            let possible = value.cast().read() == Some(CL_FALSE) || kernel.program.context.shares_host_memory();
            require(possible, CL_INVALID_OPERATION)
        }
        _ => Err(CL_INVALID_VALUE),
    }
}
