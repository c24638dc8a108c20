//! Which device an address belongs to, and the life of an allocation.

use warploom_runtime::{Address, Allocation, Error, MemoryKind};

use crate::context::Context;
use crate::error::*;
use crate::registry;

/// The allocation of any device that holds the byte at `address`. Other memory is pageable, in CUDA's words.
pub fn locate(address: Address) -> Result<Option<(&'static Context, Allocation)>> {
    if let Some(variable) = registry::managed_variable_at(address) {
        return Ok(Some((Context::selected()?, variable)));
    }
    Ok(Context::all()?.iter().find_map(|context| Some((context, context.device.allocation_at(address)?))))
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
    Ok(address)
}

/// An allocation that the program has given up, and that is freed on drop.
pub struct Released {
    context: &'static Context,
    address: Address,
}

impl Released {
    /// Fails unless a live allocation of one of the `kinds` starts at `address`.
    pub fn take(address: Address, kinds: &[MemoryKind]) -> Result<Self> {
        let (context, _) =
            locate(address)?.filter(|(_, found)| kinds.contains(&found.kind)).ok_or(cudaErrorInvalidValue)?;
        let mut state = context.state.lock();
        state.allocations.remove(&address).ok_or(cudaErrorInvalidValue)?;
        state.pool.remove(address);
        Ok(Self { context, address })
    }

    /// Frees the memory once nothing can be using it.
    pub fn free_when_idle(self) -> Result {
        Ok(self.context.device.synchronize()?)
    }
}

impl Drop for Released {
    fn drop(&mut self) {
        // The address is an allocation's, so this fails only after a fault, which every later call reports.
        let _ = self.context.device.free(self.address);
    }
}
