//! Which device an address belongs to, and the life of an allocation.

use warploom_runtime::calls::{self, Cause};
use warploom_runtime::{Address, Allocation, Error, MemoryKind};

use crate::context::Context;
use crate::error::*;
use crate::ipc::Export;
use crate::registry;
use crate::virtual_memory::SPACE;

/// The allocation of any device that holds the byte at `address`. Other memory is pageable, in CUDA's words.
pub fn locate(address: Address) -> Result<Option<(&'static Context, Allocation)>> {
    if let Some(variable) = registry::managed_variable_at(address) {
        return Ok(Some((Context::selected()?, variable)));
    }
    let found = Context::all()?.iter().find_map(|context| Some((context, context.device.allocation_at(address)?)));
    Ok(found.map(|(context, allocation)| match allocation.kind {
        // The program has mapped device memory there.
        MemoryKind::Registered if SPACE.lock().piece_at(address).is_ok() => {
            (context, Allocation { kind: MemoryKind::Device, ..allocation })
        }
        _ => (context, allocation),
    }))
}

/// No bytes give a null pointer.
pub fn allocate(context: &Context, kind: MemoryKind, size: u64, flags: u32) -> Result<Address> {
    if size == 0 {
        return Ok(0);
    }
    registry::load_ahead(context);
    let address = match context.device.allocate(kind, size) {
        // Streams may still have memory to free.
        Err(Error::OutOfMemory) => context.device.synchronize().and_then(|()| context.device.allocate(kind, size)),
        first => first,
    }?;
    context.state.lock().allocations.insert(address, flags);
    if let Some(watcher) = calls::watcher().filter(|_| kind == MemoryKind::Device) {
        watcher.forbidden_to_host(address);
    }
    Ok(address)
}

/// An allocation that the program has given up, and that is freed on drop.
pub struct Released {
    context: &'static Context,
    address: Address,
    export: Option<Export>,
}

impl Released {
    /// Fails unless a live allocation of one of the `kinds` starts at `address`.
    pub fn take(address: Address, kinds: &[MemoryKind]) -> Result<Self> {
        let found = locate(address)?;
        let refuse = || invalid(|| why_not_freed(address, found.map(|(_, allocation)| allocation)));
        let (context, _) = found.filter(|(_, found)| kinds.contains(&found.kind)).ok_or_else(refuse)?;
        let mut state = context.state.lock();
        state.allocations.remove(&address).ok_or_else(refuse)?;
        state.buffer_ids.remove(&address);
        state.pools.values_mut().for_each(|pool| pool.remove(address));
        Ok(Self { context, address, export: state.exports.remove(&address) })
    }

    /// Frees the memory once nothing can be using it.
    pub fn free_when_idle(self) -> Result {
        let Self { context: owner, address, .. } = self;
        let is_private = owner.device.allocation_at(address).is_some_and(|found| found.kind == MemoryKind::Device);
        for other in Context::all()?.iter().filter(|other| other.ordinal != owner.ordinal) {
            if !is_private || other.state.lock().enabled_peers.contains(&owner.ordinal) {
                // That device's fault is for its own calls to report.
                let _ = other.device.synchronize();
            }
        }
        Ok(self.context.device.synchronize()?)
    }
}

fn why_not_freed(address: Address, found: Option<Allocation>) -> Cause {
    let (text, remedy) = match found.map(|found| (found.kind, address - found.address)) {
        None => {
            ("the pointer is not one that CUDA gave", "release memory from `malloc` or `new` with `free` or `delete`")
        }
        Some((MemoryKind::Variable, _)) => ("the pointer is to a variable", "free only what was allocated"),
        Some((_, 1..)) => {
            ("the pointer is not to the start of its allocation", "keep the first pointer, and free that")
        }
        Some((MemoryKind::Pinned, _)) => ("this is pinned host memory", "free it with `cudaFreeHost`"),
        Some((MemoryKind::Registered, _)) => ("this is registered host memory", "use `cudaHostUnregister`"),
        Some((MemoryKind::Device | MemoryKind::Managed, _)) => {
            ("this is device memory", "free it with `cudaFree`, once")
        }
    };
    Cause::new(text).with_remedy(remedy).about(address)
}

impl Drop for Released {
    fn drop(&mut self) {
        drop(self.export.take());
        // The address is an allocation's, so this fails only after a fault, which every later call reports.
        let _ = self.context.device.free(self.address);
    }
}
