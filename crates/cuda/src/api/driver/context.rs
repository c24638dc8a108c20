//! Devices and contexts.

use super::{in_context, initialised, initialised_v2, write_text};
use crate::api::device::{reset, set_flags};
use crate::api::peer::{cudaDeviceDisablePeerAccess, cudaDeviceEnablePeerAccess};
use crate::api::prelude::*;
use crate::driver_contexts::{CREATED, current, device_of, is_active, pop, push, release, retain};

/// The version of the API that last changed contexts.
const CONTEXT_VERSION: u32 = 3020;

#[apply(initialised)]
fn cuDeviceGet(device: Out<i32>, ordinal: i32) -> Result {
    device.set(Context::numbered(ordinal)?.ordinal)
}

#[apply(initialised)]
unsafe fn cuDeviceGetName(name: *mut u8, room: i32, device: i32) -> Result {
    require(!name.is_null() && room > 0)?;
    // SAFETY: the program gives the room.
    unsafe { write_text(name, room as usize, &Context::numbered(device)?.device.info().name) };
    Ok(())
}

#[apply(initialised_v2)]
fn cuDeviceGetUuid(uuid: Out<[u8; 16]>, device: i32) -> Result {
    uuid.set(Context::numbered(device)?.device.info().uuid)
}

#[apply(initialised_v2)]
fn cuDeviceTotalMem(bytes: Out<u64>, device: i32) -> Result {
    bytes.set(Context::numbered(device)?.device.info().memory_bytes)
}

#[apply(initialised)]
fn cuDeviceComputeCapability(major: Out<u32>, minor: Out<u32>, device: i32) -> Result {
    let capability = Context::numbered(device)?.device.info().capability;
    major.set(capability.major).and(minor.set(capability.minor))
}

/// The end of a device's last context frees all that the device holds.
fn let_go(context: &Context) -> Result {
    if release(context)? { reset(context) } else { Ok(()) }
}

#[apply(initialised)]
fn cuDevicePrimaryCtxRetain(handle: Out<Handle>, device: i32) -> Result {
    let context = Context::numbered(device)?;
    handle.set(context.primary_handle).map(|()| retain(context))
}

#[apply(initialised_v2)]
fn cuDevicePrimaryCtxRelease(device: i32) -> Result {
    let_go(Context::numbered(device)?)
}

#[apply(initialised_v2)]
fn cuDevicePrimaryCtxReset(device: i32) -> Result {
    reset(Context::numbered(device)?)
}

#[apply(initialised_v2)]
fn cuDevicePrimaryCtxSetFlags(device: i32, flags: u32) -> Result {
    set_flags(Context::numbered(device)?, flags)
}

#[apply(initialised)]
fn cuDevicePrimaryCtxGetState(device: i32, flags: Out<u32>, active: Out<i32>) -> Result {
    let context = Context::numbered(device)?;
    flags.set(context.state.lock().flags).and(active.set(is_active(context).into()))
}

#[apply(initialised_v2)]
fn cuCtxCreate(handle: Out<Handle>, flags: u32, device: i32) -> Result {
    let context = Context::numbered(device)?;
    handle.set_with(|| {
        set_flags(context, flags)?;
        retain(context);
        let created = CREATED.insert(context);
        push(created).and(Ok(created))
    })
}

/// A context cannot be limited to some multiprocessors.
#[apply(initialised)]
fn cuCtxCreate_v3(handle: Out<Handle>, _affinities: Address, count: i32, flags: u32, device: i32) -> Result {
    if count == 0 { cuCtxCreate(handle, flags, device) } else { Err(cudaErrorUnsupportedExecAffinity) }
}

/// A `CUctxCreateParams`.
#[repr(C)]
struct Wishes {
    affinities: Address,
    count: i32,
    graphics: Address,
}

#[apply(initialised)]
fn cuCtxCreate_v4(handle: Out<Handle>, wishes: Option<&Wishes>, flags: u32, device: i32) -> Result {
    match wishes {
        Some(Wishes { graphics: 1.., .. }) => Err(cudaErrorNotSupported),
        Some(&Wishes { affinities, count, .. }) => cuCtxCreate_v3(handle, affinities, count, flags, device),
        None => cuCtxCreate(handle, flags, device),
    }
}

#[apply(initialised_v2)]
pub fn cuCtxDestroy(handle: Handle) -> Result {
    let context = CREATED.remove(handle).or(Err(cudaErrorDeviceUninitialized))?;
    if current()? == handle {
        pop()?;
    }
    let_go(&context)
}

#[apply(initialised_v2)]
fn cuCtxPushCurrent(handle: Handle) -> Result {
    push(handle)
}

#[apply(initialised_v2)]
fn cuCtxPopCurrent(handle: Out<Handle>) -> Result {
    let former = pop()?;
    handle.offer(former);
    if former == Handle::NULL { Err(cudaErrorDeviceUninitialized) } else { Ok(()) }
}

#[apply(initialised)]
fn cuCtxSetCurrent(handle: Handle) -> Result {
    if handle == Handle::NULL {
        pop().map(drop)
    } else {
        device_of(handle).and_then(|_| pop()).and_then(|_| push(handle))
    }
}

#[apply(initialised)]
fn cuCtxGetCurrent(handle: Out<Handle>) -> Result {
    handle.set(current()?)
}

#[apply(in_context)]
fn cuCtxGetApiVersion(_handle: Handle, version: Out<u32>) -> Result {
    version.set(CONTEXT_VERSION)
}

#[apply(in_context)]
fn cuCtxEnablePeerAccess(peer: Handle, flags: u32) -> Result {
    cudaDeviceEnablePeerAccess(device_of(peer)?.ordinal, flags)
}

#[apply(in_context)]
fn cuCtxDisablePeerAccess(peer: Handle) -> Result {
    cudaDeviceDisablePeerAccess(device_of(peer)?.ordinal)
}

#[apply(in_context)]
fn cuCtxGetId(handle: Handle, id: Out<Handle>) -> Result {
    let handle = if handle == Handle::NULL { current()? } else { handle };
    device_of(handle).and_then(|_| id.set(handle))
}

/// All contexts of a device share its streams.
#[apply(in_context)]
fn cuStreamGetCtx(stream: Handle, handle: Out<Handle>) -> Result {
    let (owner, own) = (CudaStream::find(stream)?.context, current()?);
    handle.set(if device_of(own)?.ordinal == owner.ordinal { own } else { owner.primary_handle })
}
