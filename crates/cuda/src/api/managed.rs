//! Managed memory. It moves on demand, so what the program says about its place is only a hint.

use warploom_runtime::{DeviceInfo, MemoryKind};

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

/// `None` is the host.
fn processor(device: i32) -> Result<Option<&'static DeviceInfo>> {
    (device != THE_HOST).then(|| Ok(Context::numbered(device)?.device.info())).transpose()
}

#[apply(entry)]
pub fn cudaMemAdvise(pointer: Address, size: u64, advice: u32, device: i32) -> Result {
    let context = Context::current()?;
    require_managed(pointer, size)?;
    let processor = match advice {
        // Setting and unsetting "read mostly", and unsetting the preferred place, ignore the device.
        1 | 2 | 4 => None,
        3 | 5 | 6 => processor(device)?,
        _ => return Err(cudaErrorInvalidValue),
    };
    Ok(context.device.advise(pointer, size, advice, processor)?)
}

#[apply(streamed_entry)]
pub fn cudaMemPrefetchAsync(pointer: Address, size: u64, device: i32, stream: Handle) -> Result {
    let (stream, processor) = (CudaStream::find(stream)?, processor(device)?);
    require_managed(pointer, size)?;
    Ok(stream.queue.prefetch(pointer, size, processor)?)
}

#[apply(streamed_entry)]
pub fn cudaStreamAttachMemAsync(stream: Handle, pointer: Address, size: u64, flags: u32) -> Result {
    CudaStream::get(stream)?;
    require(matches!(flags, ATTACH_GLOBAL | ATTACH_HOST | ATTACH_SINGLE))?;
    require_managed(pointer, size)
}
