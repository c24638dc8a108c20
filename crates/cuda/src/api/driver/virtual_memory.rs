//! Virtual memory management.

use std::fs::File;
use std::os::fd::{BorrowedFd, IntoRawFd};
use std::sync::atomic::{AtomicU32, Ordering};

use super::initialised;
use crate::api::node::given;
use crate::api::prelude::*;
use crate::handles::Handles;
use crate::ipc;
use crate::virtual_memory::{GRANULARITY, NO_ACCESS, READ, READ_WRITE, SPACE, granules};

const PINNED: u32 = 1;
const ON_DEVICE: u32 = 1;
const FILE_DESCRIPTOR: u32 = 1;
const RECOMMENDED_GRANULARITY: u32 = 1;

static PIECES: Handles<Piece> = Handles::new();

struct Piece {
    file: File,
    properties: Properties,
    /// The program's, and one for each mapping.
    holds: AtomicU32,
}

fn add_piece(file: File, properties: Properties) -> Result<Handle> {
    Ok(PIECES.insert(Piece { file, properties, holds: 1.into() }))
}

fn hold(piece: Handle) -> Result<Handle> {
    PIECES.get(piece)?.holds.fetch_add(1, Ordering::Relaxed);
    Ok(piece)
}

/// A `CUmemLocation`.
#[derive(Clone, Copy)]
#[repr(C)]
struct Location {
    kind: u32,
    device: i32,
}

impl Location {
    fn context(self) -> Result<&'static Context> {
        require(self.kind == ON_DEVICE)?;
        let context = Context::numbered(self.device)?;
        if context.device.info().shares_host_memory { Ok(context) } else { Err(cudaErrorNotSupported) }
    }
}

/// A `CUmemAllocationProp`.
#[derive(Clone, Copy)]
#[repr(C)]
struct Properties {
    kind: u32,
    handle_types: u32,
    location: Location,
    /// Windows' attributes, and wishes such as compression, which are not granted.
    rest: [u64; 2],
}

/// A `CUmemAccessDesc`.
#[derive(Clone, Copy)]
#[repr(C)]
struct Access {
    location: Location,
    flags: u32,
}

#[apply(initialised)]
fn cuMemGetAllocationGranularity(granularity: Out<u64>, properties: Option<&Properties>, option: u32) -> Result {
    given(properties)?.location.context()?;
    require(option <= RECOMMENDED_GRANULARITY).and_then(|()| granularity.set(GRANULARITY))
}

#[apply(initialised)]
fn cuMemAddressReserve(pointer: Out<Address>, size: u64, alignment: u64, wish: Address, flags: u64) -> Result {
    require(flags == 0 && (alignment == 0 || alignment.is_power_of_two()))?;
    pointer.set_with(|| SPACE.lock().reserve(granules(wish, size)?, alignment.max(GRANULARITY)))
}

#[apply(initialised)]
fn cuMemAddressFree(pointer: Address, size: u64) -> Result {
    SPACE.lock().free(granules(pointer, size)?)
}

#[apply(initialised)]
fn cuMemCreate(handle: Out<Handle>, size: u64, properties: Option<&Properties>, flags: u64) -> Result {
    let properties = Properties { rest: [0; 2], ..*given(properties)? };
    require(flags == 0 && properties.kind == PINNED && properties.handle_types <= FILE_DESCRIPTOR)?;
    if granules(0, size)?.end > properties.location.context()?.device.memory_usage()?.free {
        return Err(cudaErrorMemoryAllocation);
    }
    let file = ipc::file::create()?;
    file.set_len(size)?;
    handle.set_with(|| add_piece(file, properties))
}

#[apply(initialised)]
fn cuMemRelease(handle: Handle) -> Result {
    let was_last = given(PIECES.get(handle).ok())?.holds.fetch_sub(1, Ordering::Relaxed) == 1;
    if was_last { PIECES.remove(handle).map(drop) } else { Ok(()) }
}

#[apply(initialised)]
fn cuMemRetainAllocationHandle(handle: Out<Handle>, pointer: Address) -> Result {
    handle.set_with(|| hold(SPACE.lock().piece_at(pointer)?))
}

#[apply(initialised)]
fn cuMemGetAllocationPropertiesFromHandle(properties: Out<Properties>, handle: Handle) -> Result {
    properties.set(PIECES.get(handle)?.properties)
}

#[apply(initialised)]
fn cuMemMap(pointer: Address, size: u64, offset: u64, handle: Handle, flags: u64) -> Result {
    require(offset == 0 && flags == 0)?;
    SPACE.lock().map(granules(pointer, size)?, handle, &PIECES.get(handle)?.file)?;
    hold(handle).map(drop)
}

/// Waits for the devices that `chosen` accepts. Their faults are for other calls to report.
fn await_devices(chosen: impl Fn(&Context) -> bool) -> Result {
    Context::all()?.iter().filter(|context| chosen(context)).for_each(|context| _ = context.device.synchronize());
    Ok(())
}

#[apply(initialised)]
fn cuMemUnmap(pointer: Address, size: u64) -> Result {
    await_devices(|_| true)?;
    SPACE.lock().unmap(granules(pointer, size)?)?.into_iter().try_for_each(cuMemRelease)
}

#[apply(initialised)]
unsafe fn cuMemSetAccess(pointer: Address, size: u64, accesses: *const Access, count: usize) -> Result {
    require(!accesses.is_null() && count != 0)?;
    // An allocation that grows is unknown for a moment, which a checker must not see.
    await_devices(|context| context.device.is_checked())?;
    // SAFETY: the program gives `count` descriptions.
    unsafe { std::slice::from_raw_parts(accesses, count) }.iter().try_for_each(|&Access { location, flags }| {
        require(matches!(flags, NO_ACCESS | READ | READ_WRITE))?;
        SPACE.lock().set_access(granules(pointer, size)?, location.context()?.ordinal, flags)
    })
}

#[apply(initialised)]
fn cuMemGetAccess(flags: Out<u64>, location: Option<&Location>, pointer: Address) -> Result {
    flags.set(SPACE.lock().access(pointer, given(location)?.context()?.ordinal)?.into())
}

#[apply(initialised)]
fn cuMemExportToShareableHandle(descriptor: Out<i32>, handle: Handle, kind: u32, flags: u64) -> Result {
    let piece = PIECES.get(handle)?;
    require(kind == FILE_DESCRIPTOR && piece.properties.handle_types == kind && flags == 0)?;
    descriptor.set_with(|| Ok(piece.file.try_clone()?.into_raw_fd()))
}

#[apply(initialised)]
unsafe fn cuMemImportFromShareableHandle(handle: Out<Handle>, descriptor: i64, kind: u32) -> Result {
    let descriptor = given(i32::try_from(descriptor).ok().filter(|&it| it >= 0 && kind == FILE_DESCRIPTOR))?;
    // SAFETY: the program gives a descriptor that is open.
    let file = File::from(unsafe { BorrowedFd::borrow_raw(descriptor) }.try_clone_to_owned()?);
    granules(0, file.metadata()?.len())?;
    let location = Location { kind: ON_DEVICE, device: Context::selected()?.ordinal };
    let properties = Properties { kind: PINNED, handle_types: kind, location, rest: [0; 2] };
    handle.set_with(|| add_piece(file, properties))
}
