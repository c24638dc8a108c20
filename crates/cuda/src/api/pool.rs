//! Stream-ordered allocation, from the one pool that each device has.

use std::ffi::c_void;

use warploom_runtime::{Command, MemoryKind, Submission};

use super::prelude::*;
use crate::graphs::{Branch, Destination, GraphMemory, Operation};
use crate::memory::{Released, allocate};

const FIRST_REUSE_SWITCH: u32 = 1;
const LAST_REUSE_SWITCH: u32 = 3;
const RELEASE_THRESHOLD: u32 = 4;
const RESERVED_NOW: u32 = 5;
const MOST_RESERVED: u32 = 6;
const USED_NOW: u32 = 7;
const MOST_USED: u32 = 8;

fn owner(pool: Handle) -> Result<&'static Context> {
    Context::all()?.iter().find(|context| context.pool_handle == pool).ok_or(cudaErrorInvalidValue)?.healthy()
}

#[apply(streamed_entry)]
pub fn cudaMallocAsync(pointer: Out<Address>, size: u64, stream: Handle) -> Result {
    cudaMallocFromPoolAsync(pointer, size, CudaStream::find(stream)?.context.pool_handle, stream)
}

#[apply(streamed_entry)]
fn cudaMallocFromPoolAsync(pointer: Out<Address>, size: u64, pool: Handle, stream: Handle) -> Result {
    let (destination, context) = (Destination::of(stream)?, owner(pool)?);
    if let Destination::Capture(stream) = destination {
        let memory = GraphMemory::allocate(context, size)?;
        pointer.set(memory.address())?;
        return Branch::extend(&stream, Operation::Allocate(memory));
    }
    pointer.set_with(|| {
        allocate(context, MemoryKind::Device, size, 0).inspect(|&address| context.state.lock().pool.add(address, size))
    })
}

#[apply(streamed_entry)]
pub fn cudaFreeAsync(pointer: Address, stream: Handle) -> Result {
    let stream = match (Destination::of(stream)?, GraphMemory::at(pointer)) {
        _ if pointer == 0 => return Ok(()),
        (Destination::Stream(stream), Err(_)) => stream,
        // SAFETY: the operation touches no memory.
        (destination, memory) => return unsafe { destination.perform(&Operation::Free(memory?)) },
    };
    let released = Box::new(Released::take(pointer, &[MemoryKind::Device])?);
    // SAFETY: a marker touches no memory.
    Ok(unsafe { stream.queue.submit(Submission { keep_alive: Some(released), ..Command::Marker.into() }) }?)
}

#[apply(entry)]
pub fn cudaDeviceGetDefaultMemPool(pool: Out<Handle>, device: i32) -> Result {
    pool.set(Context::numbered(device)?.pool_handle)
}

#[apply(entry)]
fn cudaDeviceGetMemPool(pool: Out<Handle>, device: i32) -> Result {
    cudaDeviceGetDefaultMemPool(pool, device)
}

#[apply(entry)]
pub unsafe fn cudaMemPoolSetAttribute(pool: Handle, attribute: u32, value: *const c_void) -> Result {
    let pool = &mut owner(pool)?.state.lock().pool;
    require(!value.is_null())?;
    // SAFETY: the program gives a value of the attribute's type.
    unsafe {
        match attribute {
            FIRST_REUSE_SWITCH..=LAST_REUSE_SWITCH => pool.reuse[attribute as usize - 1] = *value.cast(),
            RELEASE_THRESHOLD => pool.release_threshold = *value.cast(),
            MOST_RESERVED | MOST_USED if *value.cast::<u64>() == 0 => pool.most_used = pool.used,
            _ => return Err(cudaErrorInvalidValue),
        }
    }
    Ok(())
}

#[apply(entry)]
pub unsafe fn cudaMemPoolGetAttribute(pool: Handle, attribute: u32, value: *mut c_void) -> Result {
    let pool = &owner(pool)?.state.lock().pool;
    require(!value.is_null())?;
    // SAFETY: the program gives room for the attribute's type.
    unsafe {
        match attribute {
            FIRST_REUSE_SWITCH..=LAST_REUSE_SWITCH => *value.cast() = pool.reuse[attribute as usize - 1],
            RELEASE_THRESHOLD => *value.cast() = pool.release_threshold,
            RESERVED_NOW | USED_NOW => *value.cast() = pool.used,
            MOST_RESERVED | MOST_USED => *value.cast() = pool.most_used,
            _ => return Err(cudaErrorInvalidValue),
        }
    }
    Ok(())
}

/// The pool never has a reserve to give back.
#[apply(entry)]
fn cudaMemPoolTrimTo(pool: Handle, _bytes_to_keep: u64) -> Result {
    owner(pool).map(drop)
}
