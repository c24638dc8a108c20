//! The accounts of a pool of stream-ordered memory. A pool keeps nothing in reserve.

use std::fs::File;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use warploom_runtime::Address;

/// The one `cudaMemAllocationHandleType` that is supported.
pub const FILE_DESCRIPTOR: u32 = 1;

#[derive(Clone)]
pub enum Sharing {
    Private,
    Exportable,
    /// It stands for a pool of the process with this file, and allocates nothing.
    Imported(Arc<File>),
}

pub struct Pool {
    pub sharing: Sharing,
    /// The other devices that may use its memory.
    pub peers: FxHashSet<i32>,
    sizes: FxHashMap<Address, u64>,
    pub used: u64,
    pub most_used: u64,
    pub release_threshold: u64,
    /// The three `cudaMemPoolReuse*` switches.
    pub reuse: [i32; 3],
}

impl Pool {
    pub fn new(sharing: Sharing) -> Self {
        let (peers, sizes) = Default::default();
        Self { sharing, peers, sizes, used: 0, most_used: 0, release_threshold: 0, reuse: [1; 3] }
    }

    pub fn add(&mut self, address: Address, size: u64) {
        self.sizes.insert(address, size);
        self.used += size;
        self.most_used = self.most_used.max(self.used);
    }

    /// Does nothing if the memory is not the pool's.
    pub fn remove(&mut self, address: Address) {
        self.used -= self.sizes.remove(&address).unwrap_or(0);
    }
}
