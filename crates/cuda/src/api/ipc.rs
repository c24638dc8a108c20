//! Sharing memory, events and pools between processes.

use std::fs::File;
use std::os::fd::{BorrowedFd, IntoRawFd};
use std::sync::Arc;

use parking_lot::Mutex;

use super::node::given;
use super::pool::{add_pool, with_pool};
use super::prelude::*;
use crate::events::{CudaEvent, EVENTS};
use crate::ipc::{Export, Import, SharedEvent, Ticket, memory_file, require_support};
use crate::pool::{FILE_DESCRIPTOR, Sharing};

const LAZY_PEER_ACCESS: u32 = 1;

#[apply(entry)]
pub fn cudaIpcGetMemHandle(handle: Out<Ticket>, pointer: Address) -> Result {
    handle.set_with(|| Export::share(pointer))
}

#[apply(entry)]
pub fn cudaIpcOpenMemHandle(pointer: Out<Address>, handle: Ticket, flags: u32) -> Result {
    require(flags <= LAZY_PEER_ACCESS)?;
    pointer.set_with(|| Import::open(Context::current()?, &handle.open()?, &handle))
}

#[apply(entry)]
pub fn cudaIpcCloseMemHandle(pointer: Address) -> Result {
    Context::current()?;
    given(Import::take(pointer))?.close_when_idle()
}

#[apply(entry)]
pub fn cudaIpcGetEventHandle(handle: Out<Ticket>, event: Handle) -> Result {
    let event = EVENTS.get(event)?;
    require_support(event.context)?;
    handle.set(event.shared.as_ref().ok_or(cudaErrorInvalidResourceHandle)?.ticket()?)
}

#[apply(entry)]
pub fn cudaIpcOpenEventHandle(event: Out<Handle>, handle: Ticket) -> Result {
    let context = Context::current()?;
    require_support(context)?;
    let shared = Some(SharedEvent::open(&handle)?);
    event.set_with(|| Ok(EVENTS.insert(CudaEvent { context, is_timed: false, latest: Mutex::default(), shared })))
}

#[apply(entry)]
pub fn cudaMemPoolExportToShareableHandle(descriptor: Out<i32>, pool: Handle, kind: u32, flags: u32) -> Result {
    with_pool(pool, |pool| require(matches!(pool.sharing, Sharing::Exportable)))?;
    require(kind == FILE_DESCRIPTOR && flags == 0)?;
    descriptor.set_with(|| Ok(memory_file()?.try_clone()?.into_raw_fd()))
}

#[apply(entry)]
pub unsafe fn cudaMemPoolImportFromShareableHandle(
    pool: Out<Handle>,
    descriptor: i64,
    kind: u32,
    flags: u32,
) -> Result {
    let (context, descriptor) = (Context::current()?, given(i32::try_from(descriptor).ok())?);
    require_support(context)?;
    require(kind == FILE_DESCRIPTOR && flags == 0 && descriptor >= 0)?;
    // SAFETY: the program gives a descriptor that is open.
    let file = File::from(unsafe { BorrowedFd::borrow_raw(descriptor) }.try_clone_to_owned()?);
    pool.set_with(|| Ok(add_pool(context, Sharing::Imported(Arc::new(file)))))
}

#[apply(entry)]
pub fn cudaMemPoolExportPointer(data: Out<Ticket>, pointer: Address) -> Result {
    cudaIpcGetMemHandle(data, pointer)
}

#[apply(entry)]
pub fn cudaMemPoolImportPointer(pointer: Out<Address>, pool: Handle, data: Option<&Ticket>) -> Result {
    let Sharing::Imported(file) = with_pool(pool, |pool| Ok(pool.sharing.clone()))? else {
        return Err(cudaErrorInvalidValue);
    };
    pointer.set_with(|| Import::open(Context::current()?, &file, given(data)?))
}
