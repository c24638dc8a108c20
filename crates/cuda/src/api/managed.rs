//! Managed memory. Hints about its place are checked and have no effect: the device moves it on demand.

use warploom_runtime::MemoryKind;

use super::allocation::allocate_into;
use super::prelude::*;
use crate::memory::locate;

const ATTACH_GLOBAL: u32 = 1;
const ATTACH_HOST: u32 = 2;
const ATTACH_SINGLE: u32 = 4;
const THE_HOST: i32 = -1;

#[apply(entry)]
pub fn cudaMallocManaged(pointer: Out<Address>, size: u64, flags: u32) -> Result {
    require(matches!(flags, ATTACH_GLOBAL | ATTACH_HOST))?;
    allocate_into(pointer, MemoryKind::Managed, size, flags)
}

fn require_managed(pointer: Address, size: u64) -> Result {
    require(locate(pointer)?.is_some_and(|(_, found)| found.kind == MemoryKind::Managed && found.covers(pointer, size)))
}

fn require_processor(device: i32) -> Result {
    if device == THE_HOST { Ok(()) } else { Context::numbered(device).map(drop) }
}

#[apply(entry)]
pub fn cudaMemAdvise(pointer: Address, size: u64, advice: u32, device: i32) -> Result {
    Context::current()?;
    require_managed(pointer, size)?;
    match advice {
        // Setting and unsetting "read mostly", and unsetting the preferred place, ignore the device.
        1 | 2 | 4 => Ok(()),
        3 | 5 | 6 => require_processor(device),
        _ => Err(cudaErrorInvalidValue),
    }
}

#[apply(streamed_entry)]
pub fn cudaMemPrefetchAsync(pointer: Address, size: u64, device: i32, stream: Handle) -> Result {
    CudaStream::find(stream)?;
    require_processor(device)?;
    require_managed(pointer, size)
}

#[apply(streamed_entry)]
fn cudaStreamAttachMemAsync(stream: Handle, pointer: Address, size: u64, flags: u32) -> Result {
    CudaStream::get(stream)?;
    require(matches!(flags, ATTACH_GLOBAL | ATTACH_HOST | ATTACH_SINGLE))?;
    require_managed(pointer, size)
}
