//! The attributes of kernels, and launches.

use warploom_runtime::KernelInfo;

use super::{in_context, initialised};
use crate::api::cooperative::cudaLaunchCooperativeKernel;
use crate::api::function::{attributes_of, cudaFuncSetAttribute, cudaFuncSetCacheConfig, occupancy};
use crate::api::launch::{Dim3, KernelParameters, packed};
use crate::api::launch_attributes::{Configuration, cudaLaunchKernelExC};
use crate::api::node::given;
use crate::api::prelude::*;
use crate::{driver_contexts, registry};

/// The attributes about clusters, of which no kernel has any.
const CLUSTER_ATTRIBUTES: std::ops::RangeInclusive<u32> = 10..=15;

#[apply(in_context)]
fn cuFuncGetAttribute(value: Out<i32>, attribute: u32, kernel: Address) -> Result {
    let own = attributes_of(kernel)?.numbered().get(attribute as usize).copied();
    value.set(own.or(CLUSTER_ATTRIBUTES.contains(&attribute).then_some(0)).ok_or(cudaErrorInvalidValue)?)
}

#[apply(in_context)]
fn cuKernelGetFunction(function: Out<Address>, kernel: Address) -> Result {
    registry::kernel(kernel).and_then(|_| function.set(kernel))
}

fn on_device(device: i32, action: impl FnOnce() -> Result) -> Result {
    driver_contexts::push(Context::numbered(device)?.primary_handle)?;
    let outcome = action();
    driver_contexts::pop().and(outcome)
}

#[apply(initialised)]
fn cuKernelGetAttribute(value: Out<i32>, attribute: u32, kernel: Address, device: i32) -> Result {
    on_device(device, || cuFuncGetAttribute(value, attribute, kernel))
}

#[apply(initialised)]
fn cuKernelSetAttribute(attribute: u32, value: i32, kernel: Address, device: i32) -> Result {
    on_device(device, || cudaFuncSetAttribute(kernel, attribute, value))
}

#[apply(initialised)]
fn cuKernelSetCacheConfig(kernel: Address, config: u32, device: i32) -> Result {
    on_device(device, || cudaFuncSetCacheConfig(kernel, config))
}

/// Finds the largest block size among those that keep the most threads resident.
#[apply(in_context)]
unsafe fn cuOccupancyMaxPotentialBlockSize(
    least_grid: Out<u32>,
    block_size: Out<u32>,
    function: Address,
    shared_bytes_of: Option<unsafe extern "C" fn(block_size: u32) -> u64>,
    shared_bytes: u64,
    limit: u32,
) -> Result {
    let context = Context::current()?;
    let kernel = registry::kernel(function)?.kernel(context)?;
    let largest = kernel.info().max_threads_per_block.min(if limit == 0 { u32::MAX } else { limit });
    let mut best = (0, 0, 0);
    for size in (32..largest).step_by(32).chain([largest]) {
        // SAFETY: the program gives a function that takes a size.
        let bytes = shared_bytes_of.map_or(shared_bytes, |of| unsafe { of(size) });
        let blocks = occupancy(&*kernel, size as i32, bytes)?;
        best = best.max((size * blocks, size, blocks));
    }
    least_grid.set(best.2 * context.device.info().compute_units).and(block_size.set(best.1))
}

/// The flags are about caches.
#[apply(in_context)]
unsafe fn cuOccupancyMaxPotentialBlockSizeWithFlags(
    least_grid: Out<u32>,
    block_size: Out<u32>,
    function: Address,
    shared_bytes_of: Option<unsafe extern "C" fn(block_size: u32) -> u64>,
    shared_bytes: u64,
    limit: u32,
) -> Result {
    // SAFETY: both functions ask the same of the program.
    unsafe { cuOccupancyMaxPotentialBlockSize(least_grid, block_size, function, shared_bytes_of, shared_bytes, limit) }
}

/// The address of each argument among a kernel's packed parameters.
pub fn arguments_in(packed: &[u8], kernel: &KernelInfo) -> Result<Vec<*const u8>> {
    require(packed.len() >= kernel.parameter_bytes())?;
    Ok(kernel.parameters.iter().map(|parameter| packed[parameter.offset..].as_ptr()).collect())
}

/// A `CUlaunchConfig` has padding where the runtime API's has the upper half of its shared bytes.
#[apply(in_context)]
unsafe fn cuLaunchKernelEx(
    configuration: Option<&Configuration>,
    function: Address,
    arguments: *const *const u8,
    extra: *const usize,
) -> Result {
    let mut configuration = *given(configuration)?;
    configuration.shared_bytes &= u64::from(u32::MAX);
    require(arguments.is_null() || extra.is_null())?;
    // SAFETY: the program gives the attributes, and the arguments in one form or the other.
    unsafe {
        if extra.is_null() {
            return cudaLaunchKernelExC(Some(&configuration), function, arguments);
        }
        let kernel = registry::kernel(function)?.kernel(Context::current()?)?;
        let packed = packed(kernel.info(), extra)?;
        cudaLaunchKernelExC(Some(&configuration), function, arguments_in(&packed, kernel.info())?.as_ptr())
    }
}

#[apply(in_context)]
#[allow(clippy::too_many_arguments)]
unsafe fn cuLaunchKernel(
    function: Address,
    grid_x: u32,
    grid_y: u32,
    grid_z: u32,
    block_x: u32,
    block_y: u32,
    block_z: u32,
    shared_bytes: u32,
    stream: Handle,
    arguments: *const *const u8,
    extra: *const usize,
) -> Result {
    let (grid, block) = ([grid_x, grid_y, grid_z], [block_x, block_y, block_z]);
    // SAFETY: the program gives the arguments in one form or the other.
    unsafe { KernelParameters { function, grid, block, shared_bytes, arguments, extra }.submit(stream) }
}

#[apply(in_context)]
#[allow(clippy::too_many_arguments)]
unsafe fn cuLaunchCooperativeKernel(
    function: Address,
    grid_x: u32,
    grid_y: u32,
    grid_z: u32,
    block_x: u32,
    block_y: u32,
    block_z: u32,
    shared_bytes: u32,
    stream: Handle,
    arguments: *const *const u8,
) -> Result {
    let (grid, block) = (Dim3([grid_x, grid_y, grid_z]), Dim3([block_x, block_y, block_z]));
    // SAFETY: the program gives a pointer to each argument.
    unsafe { cudaLaunchCooperativeKernel(function, grid, block, arguments, shared_bytes.into(), stream) }
}
