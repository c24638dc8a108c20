//! Stream-ordered allocation, and its pools.

use std::ffi::c_void;

use warploom_runtime::{Command, MemoryKind, Submission};

use super::graph::handles;
use super::node::given;
use super::peer::can_access;
use super::prelude::*;
use crate::graphs::{Branch, Destination, GraphMemory, Operation};
use crate::ipc::{Import, require_support};
use crate::memory::{Released, allocate};
use crate::pool::{FILE_DESCRIPTOR, Pool, Sharing};

const FIRST_REUSE_SWITCH: u32 = 1;
const LAST_REUSE_SWITCH: u32 = 3;
const RELEASE_THRESHOLD: u32 = 4;
const RESERVED_NOW: u32 = 5;
const MOST_RESERVED: u32 = 6;
const USED_NOW: u32 = 7;
const MOST_USED: u32 = 8;
const PINNED: u32 = 1;
const ON_DEVICE: u32 = 1;
const NO_ACCESS: u32 = 0;
const FULL_ACCESS: u32 = 3;

/// A `cudaMemLocation`.
#[repr(C)]
pub struct Location {
    kind: u32,
    id: i32,
}

impl Location {
    fn device(&self) -> Result<&'static Context> {
        if self.kind == ON_DEVICE { Context::numbered(self.id) } else { Err(cudaErrorNotSupported) }
    }
}

/// The start of a `cudaMemPoolProps`.
#[repr(C)]
pub struct PoolProperties {
    kind: u32,
    handle_kinds: u32,
    location: Location,
}

/// A `cudaMemAccessDesc`.
#[repr(C)]
pub struct PoolAccess {
    location: Location,
    flags: u32,
}

fn owner(pool: Handle) -> Result<&'static Context> {
    let has_it = |context: &&Context| context.pool_handle == pool || context.state.lock().pools.contains_key(&pool);
    given(Context::all()?.iter().find(has_it))?.healthy()
}

pub fn with_pool<T>(pool: Handle, action: impl FnOnce(&mut Pool) -> Result<T>) -> Result<T> {
    action(owner(pool)?.state.lock().pools.entry(pool).or_insert_with(|| Pool::new(Sharing::Private)))
}

pub fn add_pool(context: &Context, sharing: Sharing) -> Handle {
    let handle = Handle::unique();
    context.state.lock().pools.insert(handle, Pool::new(sharing));
    handle
}

fn current_pool(context: &Context) -> Handle {
    context.state.lock().chosen_pool.unwrap_or(context.pool_handle)
}

#[apply(streamed_entry)]
pub fn cudaMallocAsync(pointer: Out<Address>, size: u64, stream: Handle) -> Result {
    cudaMallocFromPoolAsync(pointer, size, current_pool(CudaStream::find(stream)?.context), stream)
}

#[apply(streamed_entry)]
pub fn cudaMallocFromPoolAsync(pointer: Out<Address>, size: u64, pool: Handle, stream: Handle) -> Result {
    let (destination, context) = (Destination::of(stream)?, owner(pool)?);
    with_pool(pool, |pool| require(!matches!(pool.sharing, Sharing::Imported(_))))?;
    if let Destination::Capture(stream) = destination {
        let memory = GraphMemory::allocate(context, size)?;
        pointer.set(memory.address())?;
        return Branch::extend(&stream, Operation::Allocate(memory));
    }
    pointer.set_with(|| {
        let address = allocate(context, MemoryKind::Device, size, 0)?;
        context.state.lock().pools.entry(pool).and_modify(|pool| pool.add(address, size));
        Ok(address)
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
    let released: Box<dyn Send> = match Import::take(pointer) {
        Some(import) => Box::new(import),
        None => Box::new(Released::take(pointer, &[MemoryKind::Device])?),
    };
    // SAFETY: a marker touches no memory.
    Ok(unsafe { stream.queue.submit(Submission { keep_alive: Some(released), ..Command::Marker.into() }) }?)
}

#[apply(entry)]
pub fn cudaDeviceGetDefaultMemPool(pool: Out<Handle>, device: i32) -> Result {
    pool.set(Context::numbered(device)?.pool_handle)
}

#[apply(entry)]
pub fn cudaDeviceGetMemPool(pool: Out<Handle>, device: i32) -> Result {
    pool.set(current_pool(Context::numbered(device)?))
}

#[apply(entry)]
pub fn cudaDeviceSetMemPool(device: i32, pool: Handle) -> Result {
    let context = Context::numbered(device)?;
    require(owner(pool)?.ordinal == device)?;
    context.state.lock().chosen_pool = Some(pool);
    Ok(())
}

#[apply(entry)]
pub fn cudaMemPoolCreate(pool: Out<Handle>, properties: Option<&PoolProperties>) -> Result {
    let properties = given(properties.filter(|properties| properties.kind == PINNED))?;
    let context = properties.location.device()?;
    let sharing = match properties.handle_kinds {
        0 => Sharing::Private,
        FILE_DESCRIPTOR => require_support(context).and(Ok(Sharing::Exportable))?,
        _ => return Err(cudaErrorNotSupported),
    };
    pool.set_with(|| Ok(add_pool(context, sharing)))
}

/// Its allocations live on until they are freed.
#[apply(entry)]
pub fn cudaMemPoolDestroy(pool: Handle) -> Result {
    let context = owner(pool)?;
    require(pool != context.pool_handle)?;
    let mut state = context.state.lock();
    state.pools.remove(&pool);
    state.chosen_pool.take_if(|chosen| *chosen == pool);
    Ok(())
}

#[apply(entry)]
pub unsafe fn cudaMemPoolSetAccess(pool: Handle, accesses: *const PoolAccess, count: usize) -> Result {
    let owner = owner(pool)?;
    // SAFETY: the program gives `count` of them.
    for access in unsafe { handles(accesses, count) }? {
        let user = access.location.device()?;
        let is_allowed = match (access.flags, user.ordinal == owner.ordinal) {
            (FULL_ACCESS, true) => continue,
            (FULL_ACCESS, false) if can_access(user, owner) => true,
            (NO_ACCESS, false) => false,
            _ => return Err(cudaErrorInvalidDevice),
        };
        // A device knows no pools, so it opens all of the owner's memory.
        if is_allowed {
            user.device.set_peer_access(&*owner.device, true)?;
        }
        with_pool(pool, |Pool { peers, .. }| {
            Ok(if is_allowed { peers.insert(user.ordinal) } else { peers.remove(&user.ordinal) })
        })?;
    }
    Ok(())
}

#[apply(entry)]
pub fn cudaMemPoolGetAccess(flags: Out<u32>, pool: Handle, location: Option<&Location>) -> Result {
    let user = given(location)?.device()?.ordinal;
    let is_allowed = owner(pool)?.ordinal == user || with_pool(pool, |pool| Ok(pool.peers.contains(&user)))?;
    flags.set(if is_allowed { FULL_ACCESS } else { NO_ACCESS })
}

#[apply(entry)]
pub unsafe fn cudaMemPoolSetAttribute(pool: Handle, attribute: u32, value: *const c_void) -> Result {
    require(!value.is_null())?;
    // SAFETY: the program gives a value of the attribute's type.
    with_pool(pool, |pool| unsafe {
        match attribute {
            FIRST_REUSE_SWITCH..=LAST_REUSE_SWITCH => pool.reuse[attribute as usize - 1] = *value.cast(),
            RELEASE_THRESHOLD => pool.release_threshold = *value.cast(),
            MOST_RESERVED | MOST_USED if *value.cast::<u64>() == 0 => pool.most_used = pool.used,
            _ => return Err(cudaErrorInvalidValue),
        }
        Ok(())
    })
}

#[apply(entry)]
pub unsafe fn cudaMemPoolGetAttribute(pool: Handle, attribute: u32, value: *mut c_void) -> Result {
    require(!value.is_null())?;
    // SAFETY: the program gives room for the attribute's type.
    with_pool(pool, |pool| unsafe {
        match attribute {
            FIRST_REUSE_SWITCH..=LAST_REUSE_SWITCH => *value.cast() = pool.reuse[attribute as usize - 1],
            RELEASE_THRESHOLD => *value.cast() = pool.release_threshold,
            RESERVED_NOW | USED_NOW => *value.cast() = pool.used,
            MOST_RESERVED | MOST_USED => *value.cast() = pool.most_used,
            _ => return Err(cudaErrorInvalidValue),
        }
        Ok(())
    })
}

/// The pool never has a reserve to give back.
#[apply(entry)]
pub fn cudaMemPoolTrimTo(pool: Handle, _bytes_to_keep: u64) -> Result {
    owner(pool).map(drop)
}
