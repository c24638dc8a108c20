//! Allocations, copies and fills. In each copy, the program guarantees the pageable memory that it names.

use std::ffi::c_void;

use warploom_runtime::{Allocation, Copy3d, Fill3d, MemoryKind, Pitched};

use super::{in_context, in_context_v2, initialised};
use crate::api::allocation::{cudaMalloc, cudaMallocPitch};
use crate::api::node::given;
use crate::api::pitched::{Extent, PitchedPointer, plane};
use crate::api::prelude::*;
use crate::memory::locate;
use crate::textures::ARRAYS;
use crate::transfer::{Direction, Timing, copy, fill_with};

// The values of `CUmemorytype`.
const HOST: u32 = 1;
const DEVICE: u32 = 2;
const ARRAY: u32 = 3;
const UNIFIED: u32 = 4;

// The values of `CUpointer_attribute`.
const CONTEXT: u32 = 1;
const MEMORY_TYPE: u32 = 2;
const DEVICE_POINTER: u32 = 3;
const HOST_POINTER: u32 = 4;
const SYNCHRONOUS_TRANSFERS: u32 = 6;
const BUFFER_ID: u32 = 7;
const IS_MANAGED: u32 = 8;
const DEVICE_ORDINAL: u32 = 9;
const RANGE_START: u32 = 11;
const RANGE_SIZE: u32 = 12;
const IS_MAPPED: u32 = 13;

#[apply(in_context_v2)]
fn cuMemAlloc(pointer: Out<Address>, size: u64) -> Result {
    require(size != 0).and_then(|()| cudaMalloc(pointer, size))
}

#[apply(in_context_v2)]
fn cuMemAllocPitch(pointer: Out<Address>, pitch: Out<u64>, width: u64, height: u64, element_bytes: u32) -> Result {
    require(matches!(element_bytes, 4 | 8 | 16)).and_then(|()| cudaMallocPitch(pointer, pitch, width, height))
}

#[apply(in_context_v2)]
fn cuMemGetAddressRange(start: Out<Address>, size: Out<u64>, pointer: Address) -> Result {
    let (_, allocation) = locate(pointer)?.ok_or(cudaErrorSymbolNotFound)?;
    start.offer(allocation.address);
    size.offer(allocation.size);
    Ok(())
}

#[apply(initialised)]
unsafe fn cuPointerGetAttribute(value: *mut c_void, attribute: u32, pointer: Address) -> Result {
    let (context, Allocation { address, size, kind }) = given(locate(pointer)?.filter(|_| !value.is_null()))?;
    let on_host = matches!(kind, MemoryKind::Pinned | MemoryKind::Registered);
    // SAFETY: the program gives room for the attribute's type.
    unsafe {
        match attribute {
            CONTEXT => *value.cast() = context.primary_handle,
            MEMORY_TYPE => *value.cast() = if on_host { HOST } else { DEVICE },
            DEVICE_POINTER => *value.cast() = pointer,
            HOST_POINTER if on_host || kind == MemoryKind::Managed => *value.cast() = pointer,
            BUFFER_ID => *value.cast() = *context.state.lock().buffer_ids.entry(address).or_insert_with(Handle::unique),
            IS_MANAGED => *value.cast() = u32::from(kind == MemoryKind::Managed),
            DEVICE_ORDINAL => *value.cast() = context.ordinal,
            RANGE_START => *value.cast() = address,
            RANGE_SIZE => *value.cast() = size,
            IS_MAPPED => *value.cast() = true,
            _ => return Err(cudaErrorInvalidValue),
        }
    }
    Ok(())
}

/// The one attribute is for devices that read the memory behind CUDA's back, which none can here.
#[apply(in_context)]
fn cuPointerSetAttribute(value: Address, attribute: u32, pointer: Address) -> Result {
    require(value != 0 && attribute == SYNCHRONOUS_TRANSFERS && locate(pointer)?.is_some())
}

/// An attribute that the pointer lacks is zero.
#[apply(initialised)]
unsafe fn cuPointerGetAttributes(count: u32, keys: *const u32, values: *const *mut c_void, pointer: Address) -> Result {
    require(!keys.is_null() && !values.is_null())?;
    for index in 0..count as usize {
        // SAFETY: the program gives `count` attributes, and room for each.
        unsafe {
            let (attribute, value) = (*keys.add(index), *values.add(index));
            let bytes = match attribute {
                CONTEXT | DEVICE_POINTER | HOST_POINTER | BUFFER_ID | RANGE_START | RANGE_SIZE => 8,
                MEMORY_TYPE | IS_MANAGED | DEVICE_ORDINAL => 4,
                IS_MAPPED => 1,
                _ => return Err(cudaErrorInvalidValue),
            };
            require(!value.is_null())?;
            cuPointerGetAttribute(value, attribute, pointer).unwrap_or_else(|_| value.write_bytes(0, bytes));
        }
    }
    Ok(())
}

/// One end of a `CUDA_MEMCPY2D`, or the middle of one of a `CUDA_MEMCPY3D`.
#[repr(C)]
struct Location {
    memory_type: u32,
    host: Address,
    device: Address,
    array: Handle,
}

impl Location {
    fn area(&self, pitch: u64, height: u64, position: [u64; 3], extent: Extent) -> Result<Pitched> {
        let address = match self.memory_type {
            HOST => self.host,
            ARRAY => return ARRAYS.get(self.array)?.area(position, extent.into()),
            DEVICE | UNIFIED => self.device,
            _ => return Err(cudaErrorInvalidValue),
        };
        PitchedPointer { address, pitch, width: pitch, height }.area(position, extent)
    }
}

/// A `CUDA_MEMCPY2D`.
#[repr(C)]
pub struct Description2d {
    from_and_to: [End2d; 2],
    width: u64,
    height: u64,
}

#[repr(C)]
struct End2d {
    x: u64,
    y: u64,
    location: Location,
    pitch: u64,
}

impl Description2d {
    fn to_copy(&self) -> Result<Copy3d> {
        let extent = Extent { width: self.width, height: self.height, depth: 1 };
        let [from, to] =
            self.from_and_to.each_ref().map(|end| end.location.area(end.pitch, 0, [end.x, end.y, 0], extent));
        Ok(Copy3d { to: to?, from: from?, extent: extent.into() })
    }
}

/// A `CUDA_MEMCPY3D`.
#[repr(C)]
pub struct Description3d {
    from_and_to: [End3d; 2],
    extent: Extent,
}

#[repr(C)]
struct End3d {
    position: [u64; 3],
    level_of_detail: u64,
    location: Location,
    reserved: u64,
    pitch: u64,
    height: u64,
}

impl Description3d {
    pub fn to_copy(&self) -> Result<Copy3d> {
        let [from, to] =
            self.from_and_to.each_ref().map(|end| end.location.area(end.pitch, end.height, end.position, self.extent));
        Ok(Copy3d { to: to?, from: from?, extent: self.extent.into() })
    }
}

/// Exports a transfer under its plain name and under its `Async` one.
macro_rules! transfers {
    ($($now:ident, $later:ident($($parameter:ident: $type:ty),*) => $transfer:ident($($argument:expr),*);)*) => {$(
        #[apply(in_context_v2)]
        #[allow(unused_unsafe)]
        pub unsafe fn $now($($parameter: $type),*) -> Result {
            // SAFETY: the program guarantees its memory.
            unsafe { $transfer($($argument,)* Timing::Now) }
        }

        #[apply(in_context_v2)]
        #[allow(unused_unsafe)]
        unsafe fn $later($($parameter: $type,)* stream: Handle) -> Result {
            // SAFETY: the program guarantees its memory.
            unsafe { $transfer($($argument,)* Timing::In(stream)) }
        }
    )*};
}

transfers! {
    cuMemcpy, cuMemcpyAsync(to: Address, from: Address, size: u64)
        => copy(Copy3d::linear(to, from, size), Direction::INFERRED);
    cuMemcpyHtoD, cuMemcpyHtoDAsync(to: Address, from: Address, size: u64)
        => copy(Copy3d::linear(to, from, size), Direction::HOST_TO_DEVICE);
    cuMemcpyDtoH, cuMemcpyDtoHAsync(to: Address, from: Address, size: u64)
        => copy(Copy3d::linear(to, from, size), Direction::DEVICE_TO_HOST);
    cuMemcpyDtoD, cuMemcpyDtoDAsync(to: Address, from: Address, size: u64)
        => copy(Copy3d::linear(to, from, size), Direction::DEVICE_TO_DEVICE);
    cuMemcpyPeer, cuMemcpyPeerAsync(to: Address, _to_context: Handle, from: Address, _from_context: Handle, size: u64)
        => copy(Copy3d::linear(to, from, size), Direction::DEVICE_TO_DEVICE);
    cuMemcpy2D, cuMemcpy2DAsync(description: Option<&Description2d>)
        => copy(given(description)?.to_copy()?, Direction::INFERRED);
    cuMemcpy3D, cuMemcpy3DAsync(description: Option<&Description3d>)
        => copy(given(description)?.to_copy()?, Direction::INFERRED);
    cuMemcpy3DPeer, cuMemcpy3DPeerAsync(description: Option<&Description3d>)
        => copy(given(description)?.to_copy()?, Direction::INFERRED);
    cuMemcpyHtoA, cuMemcpyHtoAAsync(to: Handle, offset: u64, from: Address, size: u64)
        => copy(Copy3d::linear(in_row(to, offset, size)?, from, size), Direction::INFERRED);
    cuMemcpyAtoH, cuMemcpyAtoHAsync(to: Address, from: Handle, offset: u64, size: u64)
        => copy(Copy3d::linear(to, in_row(from, offset, size)?, size), Direction::INFERRED);
    cuMemsetD8, cuMemsetD8Async(to: Address, value: u8, count: u64) => fill_rows(to, 0, &[value], count, 1);
    cuMemsetD16, cuMemsetD16Async(to: Address, value: u16, count: u64)
        => fill_rows(to, 0, &value.to_le_bytes(), count, 1);
    cuMemsetD32, cuMemsetD32Async(to: Address, value: u32, count: u64)
        => fill_rows(to, 0, &value.to_le_bytes(), count, 1);
    cuMemsetD2D8, cuMemsetD2D8Async(to: Address, pitch: u64, value: u8, width: u64, height: u64)
        => fill_rows(to, pitch, &[value], width, height);
    cuMemsetD2D16, cuMemsetD2D16Async(to: Address, pitch: u64, value: u16, width: u64, height: u64)
        => fill_rows(to, pitch, &value.to_le_bytes(), width, height);
    cuMemsetD2D32, cuMemsetD2D32Async(to: Address, pitch: u64, value: u32, width: u64, height: u64)
        => fill_rows(to, pitch, &value.to_le_bytes(), width, height);
}

/// Where these bytes of an array's first row are.
fn in_row(array: Handle, offset: u64, size: u64) -> Result<Address> {
    Ok(ARRAYS.get(array)?.area([offset, 0, 0], [size, 1, 1])?.address)
}

#[apply(in_context_v2)]
unsafe fn cuMemcpyAtoA(to: Handle, to_offset: u64, from: Handle, from_offset: u64, size: u64) -> Result {
    // SAFETY: both ends lie in arrays.
    unsafe { cuMemcpyHtoA(to, to_offset, in_row(from, from_offset, size)?, size) }
}

#[apply(in_context_v2)]
fn cuStreamWriteValue32(stream: Handle, to: Address, value: u32, _flags: u32) -> Result {
    fill_rows(to, 0, &value.to_le_bytes(), 1, 1, Timing::In(stream))
}

#[apply(in_context_v2)]
fn cuStreamWriteValue64(stream: Handle, to: Address, value: u64, _flags: u32) -> Result {
    fill_rows(to, 0, &value.to_le_bytes(), 1, 1, Timing::In(stream))
}

/// `width` counts elements.
fn fill_rows(to: Address, pitch: u64, element: &[u8], width: u64, height: u64, timing: Timing) -> Result {
    let row_bytes = width.saturating_mul(element.len() as u64);
    require(height <= 1 || row_bytes <= pitch)?;
    fill_with(
        Fill3d { to: plane(to, pitch.max(row_bytes)), extent: [row_bytes, height, 1], pattern: element.to_vec() },
        timing,
    )
}
