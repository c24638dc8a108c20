//! Making and querying programs.

use std::ffi::{c_char, c_uchar, c_void};
use std::sync::Arc;

use opencl_sys::*;
use parking_lot::Mutex;
use warploom_runtime::calls::{self, Cause};
use warploom_toolchain::opencl::{Binary, spirv};

use super::arguments::{In, Out, objects};
use super::info::{Answer, Info};
use crate::error::{Result, require};
use crate::objects::context::Context;
use crate::objects::device::{self, Device};
use crate::objects::handle::Object;
use crate::objects::program::{Build, Origin, Program};

/// Looks up a list of devices, all of which must be among `allowed`.
pub fn devices_among(allowed: &[Arc<Device>], handles: &[cl_device_id]) -> Result<Vec<Arc<Device>>> {
    let devices = objects(handles)?;
    devices.iter().try_for_each(|device| device::position(allowed, device).map(drop))?;
    Ok(devices)
}

pub fn create_with_source(
    context: Arc<Context>,
    count: cl_uint,
    strings: In<*const c_char>,
    lengths: In<usize>,
) -> Result<Arc<Program>> {
    let mut source = Vec::new();
    for (index, string) in strings.each(count)?.into_iter().enumerate() {
        let bytes = string.cast::<u8>();
        let piece = lengths
            .read_at(index)
            .filter(|&length| length > 0)
            .map_or_else(|| string.bytes(), |length| bytes.slice(length));
        // Programs often give the size of a whole buffer, with the terminator and whatever follows it.
        source.extend(piece.ok_or(CL_INVALID_VALUE)?.iter().take_while(|&&byte| byte != 0));
    }
    let devices = context.devices.clone();
    Ok(Program::unbuilt(context, devices, Origin::Source(source)))
}

/// Only the header is checked here, so that other damage reaches the build log.
pub fn create_with_il(context: Arc<Context>, il: In<c_void>, length: usize) -> Result<Arc<Program>> {
    let module = spirv::Module::new(il.cast().slice(length).ok_or(CL_INVALID_VALUE)?).map_err(|error| {
        let message = format!("the SPIR-V module is refused: {error}");
        context.notify(&message);
        calls::explain(|| Cause::new(message));
        CL_INVALID_VALUE
    })?;
    let devices = context.devices.clone();
    Ok(Program::unbuilt(context, devices, Origin::Spirv(module, Mutex::default())))
}

pub fn set_specialization_constant(program: Arc<Program>, id: cl_uint, size: usize, value: In<c_void>) -> Result {
    let Origin::Spirv(module, constants) = &program.origin else { return Err(CL_INVALID_PROGRAM) };
    let sizes = module.constant_sizes().unwrap_or_default();
    require(*sizes.get(&id).ok_or(CL_INVALID_SPEC_ID)? == size, CL_INVALID_VALUE)?;
    let mut bits = [0; size_of::<u64>()];
    bits[..size].copy_from_slice(value.cast().slice(size).ok_or(CL_INVALID_VALUE)?);
    constants.lock().insert(id, u64::from_le_bytes(bits));
    Ok(())
}

pub fn create_with_binary(
    context: Arc<Context>,
    count: cl_uint,
    devices: In<cl_device_id>,
    lengths: In<usize>,
    binaries: In<*const c_uchar>,
    statuses: Out<cl_int>,
) -> Result<Arc<Program>> {
    let devices = devices_among(&context.devices, devices.required(count)?)?;
    let read = |(bytes, &length): (In<u8>, &usize)| {
        let bytes = bytes.slice(length).filter(|bytes| !bytes.is_empty()).ok_or(CL_INVALID_VALUE)?;
        let binary = Binary::from_bytes(bytes).map_err(|_| CL_INVALID_BINARY)?;
        Ok(Build::new(Some(Arc::new(binary))))
    };
    let builds: Vec<Result<Build>> =
        binaries.each(count)?.into_iter().zip(lengths.required(count)?).map(read).collect();
    statuses.fill(builds.iter().map(|build| build.as_ref().err().copied().unwrap_or(CL_SUCCESS)));
    Ok(Program::new(context, devices, Origin::Binary, builds.into_iter().collect::<Result<_>>()?))
}

/// No device has built-in kernels, so every name is wrong.
pub fn create_with_built_in_kernels(
    context: Arc<Context>,
    count: cl_uint,
    devices: In<cl_device_id>,
    _names: In<c_char>,
) -> Result<Arc<Program>> {
    devices_among(&context.devices, devices.required(count)?)?;
    Err(CL_INVALID_VALUE)
}

pub fn get_info(program: Arc<Program>, name: cl_program_info) -> Result<Info> {
    let stored = |build: &Build| build.binary.as_ref().map_or_else(Vec::new, |binary| binary.to_bytes());
    let binaries = || Vec::from_iter(program.builds().iter().map(stored));
    Ok(match name {
        CL_PROGRAM_REFERENCE_COUNT => program.handle().references().info(),
        CL_PROGRAM_CONTEXT => program.context.info(),
        CL_PROGRAM_NUM_DEVICES => (program.devices.len() as cl_uint).info(),
        CL_PROGRAM_DEVICES => program.devices.info(),
        CL_PROGRAM_SOURCE => [program.source().unwrap_or_default(), &[0]].concat().info(),
        CL_PROGRAM_IL => program.spirv().map_or(&[][..], spirv::Module::bytes).to_vec().info(),
        CL_PROGRAM_BINARY_SIZES => Vec::from_iter(binaries().iter().map(Vec::len)).info(),
        CL_PROGRAM_BINARIES => Info::Scattered(binaries()),
        CL_PROGRAM_NUM_KERNELS => program.kernel_names()?.len().info(),
        CL_PROGRAM_KERNEL_NAMES => program.kernel_names()?.join(";").info(),
        CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT | CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT => {
            require(program.kernel_names().is_ok(), CL_INVALID_PROGRAM_EXECUTABLE)?;
            false.info()
        }
        _ => return Err(CL_INVALID_VALUE),
    })
}

pub fn get_build_info(program: Arc<Program>, device: Arc<Device>, name: cl_program_build_info) -> Result<Info> {
    let build = program.build_for(&device)?;
    Ok(match name {
        CL_PROGRAM_BUILD_STATUS => build.status.info(),
        CL_PROGRAM_BUILD_OPTIONS => build.options.info(),
        CL_PROGRAM_BUILD_LOG => build.log.info(),
        CL_PROGRAM_BINARY_TYPE => binary_type(build.binary.as_deref()).info(),
        CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE => build.global_variable_bytes().info(),
        _ => return Err(CL_INVALID_VALUE),
    })
}

fn binary_type(binary: Option<&Binary>) -> cl_program_binary_type {
    match binary {
        None => CL_PROGRAM_BINARY_TYPE_NONE,
        Some(Binary::Object(_)) => CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
        Some(Binary::Library(_)) => CL_PROGRAM_BINARY_TYPE_LIBRARY,
        Some(Binary::Executable(_)) => CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
    }
}
