//! Memory that a graph allocates. It keeps one address, for as long as a node or the program has it.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use warploom_runtime::{Address, MemoryKind};

use crate::context::Context;
use crate::error::*;
use crate::memory::{Released, allocate};

static ALL: Mutex<BTreeMap<Address, Entry>> = Mutex::new(BTreeMap::new());

struct Entry {
    ordinal: i32,
    memory: Weak<Block>,
    /// From a launch of the node that allocates, until the memory is freed.
    lent: Option<GraphMemory>,
}

struct Block {
    address: Address,
}

#[derive(Clone)]
pub struct GraphMemory(Arc<Block>);

impl GraphMemory {
    pub fn allocate(context: &Context, size: u64) -> Result<Self> {
        let memory = Self::of_kind(context, MemoryKind::Device, size)?;
        let total = Self::total(context);
        let most = &mut context.state.lock().most_graph_bytes;
        *most = total.max(*most);
        Ok(memory)
    }

    pub fn of_kind(context: &Context, kind: MemoryKind, size: u64) -> Result<Self> {
        require(size != 0)?;
        let block = Arc::new(Block { address: allocate(context, kind, size, 0)? });
        ALL.lock()
            .insert(block.address, Entry { ordinal: context.ordinal, memory: Arc::downgrade(&block), lent: None });
        Ok(Self(block))
    }

    pub fn at(address: Address) -> Result<Self> {
        ALL.lock().get(&address).and_then(|entry| entry.memory.upgrade()).map(Self).ok_or(cudaErrorInvalidValue)
    }

    pub fn address(&self) -> Address {
        self.0.address
    }

    pub fn lend(&self) {
        ALL.lock().entry(self.address()).and_modify(|entry| entry.lent = Some(self.clone()));
    }

    /// Takes the memory back from the program, if it is a graph's.
    pub fn reclaim(address: Address) -> Option<Self> {
        ALL.lock().get_mut(&address)?.lent.take()
    }

    /// The bytes that a device's graphs hold.
    pub fn total(context: &Context) -> u64 {
        let all = ALL.lock();
        let held = all.keys().filter_map(|&address| context.device.allocation_at(address));
        held.filter(|found| found.kind == MemoryKind::Device).map(|found| found.size).sum()
    }

    /// For a reset of the device, which frees the memory.
    pub fn forget_all(context: &Context) {
        // Dropping an entry may need the lock.
        let forgotten: Vec<_> = ALL.lock().extract_if(.., |_, entry| entry.ordinal == context.ordinal).collect();
        drop(forgotten);
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        let is_own = |_: &Address, entry: &mut Entry| std::ptr::eq(entry.memory.as_ptr(), self);
        let is_live = ALL.lock().extract_if(self.address..=self.address, is_own).count() == 1;
        if is_live {
            drop(Released::take(self.address, &[MemoryKind::Device, MemoryKind::Pinned]));
        }
    }
}
