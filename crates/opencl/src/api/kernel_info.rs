//! Queries about kernels, their arguments, their work-groups and their sub-groups.

use std::ffi::c_void;
use std::sync::Arc;

use opencl_sys::*;
use warploom_toolchain::opencl::{Argument, ArgumentKind, ImageAccess, SUB_GROUP_SIZE};

use super::arguments::{In, Out};
use super::info::{Answer, Info};
use super::kernel::argument;
use crate::error::{Result, require};
use crate::objects::device::Device;
use crate::objects::handle::Object;
use crate::objects::kernel::{Function, Kernel};

const SUB_GROUP: usize = SUB_GROUP_SIZE as usize;

pub fn get_info(kernel: Arc<Kernel>, name: cl_kernel_info) -> Result<Info> {
    Ok(match name {
        CL_KERNEL_FUNCTION_NAME => kernel.signature.name.info(),
        CL_KERNEL_NUM_ARGS => (kernel.signature.arguments.len() as cl_uint).info(),
        CL_KERNEL_REFERENCE_COUNT => kernel.handle().references().info(),
        CL_KERNEL_CONTEXT => kernel.program.context.info(),
        CL_KERNEL_PROGRAM => kernel.program.info(),
        CL_KERNEL_ATTRIBUTES => kernel.signature.attributes.info(),
        _ => return Err(CL_INVALID_VALUE),
    })
}

pub fn get_argument_info(kernel: Arc<Kernel>, index: cl_uint, name: cl_kernel_arg_info) -> Result<Info> {
    let argument = argument(&kernel, index)?;
    require(kernel.program.describes_arguments(), CL_KERNEL_ARG_INFO_NOT_AVAILABLE)?;
    Ok(match name {
        CL_KERNEL_ARG_ADDRESS_QUALIFIER => address_qualifier(argument.kind).info(),
        CL_KERNEL_ARG_ACCESS_QUALIFIER => access_qualifier(argument.kind).info(),
        CL_KERNEL_ARG_TYPE_NAME => argument.type_name.info(),
        CL_KERNEL_ARG_TYPE_QUALIFIER => type_qualifier(argument).info(),
        CL_KERNEL_ARG_NAME => argument.name.info(),
        _ => return Err(CL_INVALID_VALUE),
    })
}

fn address_qualifier(kind: ArgumentKind) -> cl_kernel_arg_address_qualifier {
    match kind {
        ArgumentKind::GlobalPointer | ArgumentKind::Image(..) => CL_KERNEL_ARG_ADDRESS_GLOBAL,
        ArgumentKind::ConstantPointer => CL_KERNEL_ARG_ADDRESS_CONSTANT,
        ArgumentKind::LocalPointer => CL_KERNEL_ARG_ADDRESS_LOCAL,
        ArgumentKind::Value | ArgumentKind::Sampler => CL_KERNEL_ARG_ADDRESS_PRIVATE,
    }
}

fn access_qualifier(kind: ArgumentKind) -> cl_kernel_arg_access_qualifier {
    match kind {
        ArgumentKind::Image(_, ImageAccess::ReadOnly) => CL_KERNEL_ARG_ACCESS_READ_ONLY,
        ArgumentKind::Image(_, ImageAccess::WriteOnly) => CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
        ArgumentKind::Image(_, ImageAccess::ReadWrite) => CL_KERNEL_ARG_ACCESS_READ_WRITE,
        _ => CL_KERNEL_ARG_ACCESS_NONE,
    }
}

/// A bit field in Khronos's header, though `opencl_sys` gives it 32 bits.
fn type_qualifier(argument: &Argument) -> cl_bitfield {
    let qualifiers = [
        (argument.is_const, CL_KERNEL_ARG_TYPE_CONST),
        (argument.is_restrict, CL_KERNEL_ARG_TYPE_RESTRICT),
        (argument.is_volatile, CL_KERNEL_ARG_TYPE_VOLATILE),
    ];
    qualifiers.into_iter().filter_map(|(present, bit)| present.then_some(cl_bitfield::from(bit))).sum()
}

fn function_on(kernel: &Kernel, device: Option<Arc<Device>>) -> Result<&Function> {
    kernel.function(device.as_ref()).ok_or(CL_INVALID_DEVICE)
}

pub fn get_work_group_info(
    kernel: Arc<Kernel>,
    device: Option<Arc<Device>>,
    name: cl_kernel_work_group_info,
) -> Result<Info> {
    let function = function_on(&kernel, device)?;
    Ok(match name {
        CL_KERNEL_WORK_GROUP_SIZE => function.max_work_group_size().info(),
        CL_KERNEL_COMPILE_WORK_GROUP_SIZE => kernel.required_local().unwrap_or_default().info(),
        CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => SUB_GROUP.info(),
        CL_KERNEL_LOCAL_MEM_SIZE => kernel.local_bytes(function).info(),
        CL_KERNEL_PRIVATE_MEM_SIZE => u64::from(function.info().local_bytes).info(),
        _ => return Err(CL_INVALID_VALUE),
    })
}

/// The size of the answer is also an input here: it gives the dimensions of a local size.
pub fn get_sub_group_info(
    kernel: Arc<Kernel>,
    device: Option<Arc<Device>>,
    name: cl_kernel_sub_group_info,
    input_size: usize,
    input: In<c_void>,
    capacity: usize,
    value: Out<c_void>,
    size_ret: Out<usize>,
) -> Result {
    let most = function_on(&kernel, device)?.max_work_group_size();
    let inputs = |dimensions: usize| {
        let count = input_size / size_of::<usize>();
        require(input_size.is_multiple_of(size_of::<usize>()) && (1..=dimensions).contains(&count), CL_INVALID_VALUE)?;
        let product = |list: &[usize]| list.iter().copied().fold(1, usize::saturating_mul);
        input.cast().slice(count).map(product).ok_or(CL_INVALID_VALUE)
    };
    let answer = match name {
        CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE => inputs(3)?.min(SUB_GROUP).info(),
        CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE => inputs(3)?.div_ceil(SUB_GROUP).info(),
        CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT => {
            let count = inputs(1)?;
            let local = kernel.required_local().unwrap_or([count.saturating_mul(SUB_GROUP), 1, 1]);
            let items = local.iter().product::<usize>();
            let local = if (1..=most).contains(&items) && items.div_ceil(SUB_GROUP) == count { local } else { [0; 3] };
            let dimensions = if value.is_null() { 3 } else { (capacity / size_of::<usize>()).clamp(1, 3) };
            local[..dimensions].info()
        }
        CL_KERNEL_MAX_NUM_SUB_GROUPS => most.div_ceil(SUB_GROUP).info(),
        CL_KERNEL_COMPILE_NUM_SUB_GROUPS => 0usize.info(),
        _ => return Err(CL_INVALID_VALUE),
    };
    answer.deliver(capacity, value.cast(), size_ret)
}
