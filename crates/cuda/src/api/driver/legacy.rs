//! What CUDA has deprecated and bindings still load: launches that are set up call by call, and counted contexts.

use std::collections::BTreeMap;

use parking_lot::Mutex;

use super::context::cuCtxDestroy;
use super::kernel::arguments_in;
use super::references::REFERENCES;
use super::{in_context, initialised};
use crate::api::launch::KernelParameters;
use crate::api::prelude::*;
use crate::driver_contexts::{CREATED, current, device_of};
use crate::properties::Attribute;
use crate::registry;

const MOST_PARAMETER_BYTES: usize = 4096;

/// By kernel.
static SETUPS: Mutex<BTreeMap<Address, Setup>> = Mutex::new(BTreeMap::new());
/// Each context once for each call that has attached to it.
static ATTACHMENTS: Mutex<Vec<Handle>> = Mutex::new(Vec::new());

#[derive(Clone, Default)]
struct Setup {
    block: [u32; 3],
    shared_bytes: u32,
    parameters: Vec<u8>,
    parameter_bytes: usize,
}

fn set_up<T>(kernel: Address, action: impl FnOnce(&mut Setup) -> T) -> Result<T> {
    registry::kernel(kernel).map(|_| action(SETUPS.lock().entry(kernel).or_default()))
}

#[apply(in_context)]
fn cuFuncSetBlockShape(kernel: Address, x: u32, y: u32, z: u32) -> Result {
    set_up(kernel, |setup| setup.block = [x, y, z])
}

#[apply(in_context)]
fn cuFuncSetSharedSize(kernel: Address, bytes: u32) -> Result {
    set_up(kernel, |setup| setup.shared_bytes = bytes)
}

#[apply(in_context)]
fn cuParamSetSize(kernel: Address, bytes: u32) -> Result {
    require(bytes as usize <= MOST_PARAMETER_BYTES)?;
    set_up(kernel, |setup| setup.parameter_bytes = bytes as usize)
}

fn set_parameter(kernel: Address, offset: u32, value: &[u8]) -> Result {
    require(offset as usize + value.len() <= MOST_PARAMETER_BYTES)?;
    set_up(kernel, |setup| {
        setup.parameters.resize(MOST_PARAMETER_BYTES, 0);
        setup.parameters[offset as usize..][..value.len()].copy_from_slice(value);
    })
}

#[apply(in_context)]
fn cuParamSeti(kernel: Address, offset: u32, value: u32) -> Result {
    set_parameter(kernel, offset, &value.to_le_bytes())
}

#[apply(in_context)]
fn cuParamSetf(kernel: Address, offset: u32, value: f32) -> Result {
    set_parameter(kernel, offset, &value.to_le_bytes())
}

#[apply(in_context)]
unsafe fn cuParamSetv(kernel: Address, offset: u32, value: *const u8, bytes: u32) -> Result {
    require(!value.is_null())?;
    // SAFETY: the program gives the bytes.
    set_parameter(kernel, offset, unsafe { std::slice::from_raw_parts(value, bytes as usize) })
}

/// A kernel sees every reference of its module anyway.
#[apply(in_context)]
fn cuParamSetTexRef(kernel: Address, _unit: i32, reference: Handle) -> Result {
    registry::kernel(kernel).and(REFERENCES.get(reference)).map(drop)
}

#[apply(in_context)]
unsafe fn cuLaunchGridAsync(function: Address, width: u32, height: u32, stream: Handle) -> Result {
    let Setup { block, shared_bytes, mut parameters, parameter_bytes } = set_up(function, |setup| setup.clone())?;
    parameters.resize(parameter_bytes, 0);
    let arguments = arguments_in(&parameters, registry::kernel(function)?.kernel(Context::current()?)?.info())?;
    let (grid, arguments, extra) = ([width, height, 1], arguments.as_ptr(), std::ptr::null());
    // SAFETY: each argument lies within the parameters, and the program answers for the memory that the kernel uses.
    unsafe { KernelParameters { function, grid, block, shared_bytes, arguments, extra }.submit(stream) }
}

#[apply(in_context)]
unsafe fn cuLaunchGrid(function: Address, width: u32, height: u32) -> Result {
    // SAFETY: both functions ask the same of the program.
    unsafe { cuLaunchGridAsync(function, width, height, Handle::NULL) }
}

#[apply(in_context)]
unsafe fn cuLaunch(function: Address) -> Result {
    // SAFETY: both functions ask the same of the program.
    unsafe { cuLaunchGrid(function, 1, 1) }
}

#[apply(in_context)]
fn cuCtxAttach(handle: Out<Handle>, flags: u32) -> Result {
    require(flags == 0)?;
    handle.set_with(|| current().inspect(|&context| ATTACHMENTS.lock().push(context)))
}

/// Creating a context counts as attaching to it.
#[apply(initialised)]
fn cuCtxDetach(handle: Handle) -> Result {
    let was_attached = ATTACHMENTS.lock().extract_if(.., |attached| *attached == handle).next().is_some();
    if was_attached || CREATED.get(handle).is_err() { device_of(handle).map(drop) } else { cuCtxDestroy(handle) }
}

/// Fills a `CUdevprop`.
#[apply(initialised)]
fn cuDeviceGetProperties(properties: Out<[i32; 14]>, device: i32) -> Result {
    use Attribute::*;
    #[rustfmt::skip]
    let fields = [
        MaxThreadsPerBlock, MaxBlockDimX, MaxBlockDimY, MaxBlockDimZ, MaxGridDimX, MaxGridDimY, MaxGridDimZ,
        MaxSharedMemoryPerBlock, TotalConstantMemory, WarpSize, MaxPitch, MaxRegistersPerBlock, ClockRate,
        TextureAlignment,
    ];
    let info = Context::numbered(device)?.device.info();
    properties.set(fields.map(|attribute| attribute.of(info)))
}
