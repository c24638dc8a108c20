//! The accounts of a device's pool of stream-ordered memory. The pool keeps nothing in reserve.

use rustc_hash::FxHashMap;
use warploom_runtime::Address;

pub struct Pool {
    sizes: FxHashMap<Address, u64>,
    pub used: u64,
    pub most_used: u64,
    pub release_threshold: u64,
    /// The three `cudaMemPoolReuse*` switches.
    pub reuse: [i32; 3],
}

impl Default for Pool {
    fn default() -> Self {
        Self { sizes: FxHashMap::default(), used: 0, most_used: 0, release_threshold: 0, reuse: [1; 3] }
    }
}

impl Pool {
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
