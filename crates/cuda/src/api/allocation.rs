//! Allocating and freeing, and asking about pointers.

use warploom_runtime::MemoryKind;

use super::pitched::{Extent, PitchedPointer};
use super::prelude::*;
use crate::graphs::GraphMemory;
use crate::ipc::Import;
use crate::memory::{Released, allocate, locate};

const PITCH_ALIGNMENT: u64 = 512;
const ALL_HOST_ALLOC_FLAGS: u32 = 0x07;
const ALL_HOST_REGISTER_FLAGS: u32 = 0x0f;
const HOST_ALLOC_MAPPED: u32 = 0x02;
const INVALID_DEVICE: i32 = -2;

/// A `cudaPointerAttributes`.
#[repr(C)]
struct PointerAttributes {
    kind: MemoryType,
    device: i32,
    device_pointer: Address,
    host_pointer: Address,
    reserved: [u64; 8],
}

/// A `cudaMemoryType`.
#[repr(C)]
enum MemoryType {
    Unregistered,
    Host,
    Device,
    Managed,
}

/// A failure leaves a null pointer, which programs test in place of the error.
pub fn allocate_into(mut pointer: Out<Address>, kind: MemoryKind, size: u64, flags: u32) -> Result {
    pointer.reborrow().offer(0);
    pointer.set_with(|| allocate(Context::current()?, kind, size, flags))
}

#[apply(entry)]
pub fn cudaMalloc(pointer: Out<Address>, size: u64) -> Result {
    allocate_into(pointer, MemoryKind::Device, size, 0)
}

fn allocate_pitched(extent: Extent) -> Result<PitchedPointer> {
    let pitch = extent.width.checked_next_multiple_of(PITCH_ALIGNMENT).ok_or(cudaErrorMemoryAllocation)?;
    let size = pitch.saturating_mul(extent.height).saturating_mul(extent.depth);
    let address = allocate(Context::current()?, MemoryKind::Device, size, 0)?;
    Ok(PitchedPointer { address, pitch, width: extent.width, height: extent.height })
}

#[apply(entry)]
pub fn cudaMallocPitch(pointer: Out<Address>, pitch: Out<u64>, width: u64, height: u64) -> Result {
    require(!pointer.is_null() && !pitch.is_null())?;
    let made = allocate_pitched(Extent { width, height, depth: 1 })?;
    pointer.set(made.address).and(pitch.set(made.pitch))
}

#[apply(entry)]
fn cudaMalloc3D(pointer: Out<PitchedPointer>, extent: Extent) -> Result {
    pointer.set_with(|| allocate_pitched(extent))
}

#[apply(entry)]
pub fn cudaFree(pointer: Address) -> Result {
    match GraphMemory::reclaim(pointer) {
        Some(_kept_until_idle) => Ok(Context::current()?.device.synchronize()?),
        None => match Import::take(pointer) {
            Some(import) => import.close_when_idle(),
            None => free(pointer, &[MemoryKind::Device, MemoryKind::Managed]),
        },
    }
}

fn free(pointer: Address, kinds: &[MemoryKind]) -> Result {
    Context::current()?;
    if pointer == 0 { Ok(()) } else { Released::take(pointer, kinds)?.free_when_idle() }
}

#[apply(entry)]
pub fn cudaMallocHost(pointer: Out<Address>, size: u64) -> Result {
    cudaHostAlloc(pointer, size, 0)
}

#[apply(entry)]
pub fn cudaHostAlloc(pointer: Out<Address>, size: u64, flags: u32) -> Result {
    require(flags & !ALL_HOST_ALLOC_FLAGS == 0)?;
    allocate_into(pointer, MemoryKind::Pinned, size, flags)
}

#[apply(entry)]
pub fn cudaFreeHost(pointer: Address) -> Result {
    free(pointer, &[MemoryKind::Pinned])
}

#[apply(entry)]
pub fn cudaHostRegister(pointer: Address, size: u64, flags: u32) -> Result {
    let context = Context::current()?;
    require(pointer != 0 && size != 0 && pointer.checked_add(size).is_some() && flags & !ALL_HOST_REGISTER_FLAGS == 0)?;
    refuse_allocated(pointer)?;
    context.device.register_host(pointer, size)?;
    context.state.lock().allocations.insert(pointer, flags);
    Ok(())
}

#[apply(entry)]
pub fn cudaHostUnregister(pointer: Address) -> Result {
    let context = locate(pointer)?.map_or(Context::current()?, |(owner, _)| owner);
    refuse_allocated(pointer)?;
    context.device.synchronize()?;
    context.device.unregister_host(pointer)?;
    context.state.lock().allocations.remove(&pointer);
    Ok(())
}

/// Only the program's own memory can be registered.
fn refuse_allocated(pointer: Address) -> Result {
    require(locate(pointer)?.is_none_or(|(_, found)| found.kind == MemoryKind::Registered))
}

/// The flags of the pinned or registered memory around `pointer`.
fn host_flags(pointer: Address) -> Result<u32> {
    let (context, allocation) = locate(pointer)?.ok_or(cudaErrorInvalidValue)?;
    require(matches!(allocation.kind, MemoryKind::Pinned | MemoryKind::Registered))?;
    context.healthy()?.state.lock().allocations.get(&allocation.address).copied().ok_or(cudaErrorInvalidValue)
}

#[apply(entry)]
pub fn cudaHostGetDevicePointer(device_pointer: Out<Address>, host_pointer: Address, flags: u32) -> Result {
    require(flags == 0)?;
    host_flags(host_pointer)?;
    device_pointer.set(host_pointer)
}

#[apply(entry)]
pub fn cudaHostGetFlags(flags: Out<u32>, host_pointer: Address) -> Result {
    flags.set(host_flags(host_pointer)? | HOST_ALLOC_MAPPED)
}

#[apply(entry)]
pub fn cudaMemGetInfo(free: Out<u64>, total: Out<u64>) -> Result {
    let usage = Context::current()?.device.memory_usage()?;
    free.offer(usage.free);
    total.offer(usage.total);
    Ok(())
}

#[apply(entry)]
fn cudaPointerGetAttributes(attributes: Out<PointerAttributes>, pointer: Address) -> Result {
    let found = locate(pointer)?;
    let is_imported = found.is_some_and(|(context, found)| context.state.lock().imports.contains_key(&found.address));
    let (kind, device_pointer, host_pointer) = match found.map(|(_, allocation)| allocation.kind) {
        _ if is_imported => (MemoryType::Device, pointer, 0),
        None => (MemoryType::Unregistered, 0, pointer),
        Some(MemoryKind::Pinned | MemoryKind::Registered) => (MemoryType::Host, pointer, pointer),
        Some(MemoryKind::Device | MemoryKind::Variable) => (MemoryType::Device, pointer, 0),
        Some(MemoryKind::Managed) => (MemoryType::Managed, pointer, pointer),
    };
    let device = found.map_or(INVALID_DEVICE, |(context, _)| context.ordinal);
    attributes.set(PointerAttributes { kind, device, device_pointer, host_pointer, reserved: [0; 8] })
}
