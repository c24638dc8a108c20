//! Allocations, and the table that finds the one around an address.

use std::collections::BTreeMap;

/// An address in the one space that the host and all devices share.
pub type Address = u64;

/// Every allocation starts at a multiple of this.
pub const ALLOCATION_ALIGNMENT: u64 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryKind {
    /// Only kernels and commands may use it, unless the device shares host memory.
    Device,
    /// The host and kernels use it alike.
    Managed,
    /// Host memory that kernels can use.
    Pinned,
    /// The program's own memory, made usable by [`Device::register_host`](crate::Device::register_host).
    Registered,
    /// A module's variable.
    Variable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Allocation {
    pub address: Address,
    pub size: u64,
    pub kind: MemoryKind,
}

impl Allocation {
    pub fn end(&self) -> Address {
        self.address + self.size
    }

    /// Whether all `size` bytes from `address` lie inside.
    pub fn covers(&self, address: Address, size: u64) -> bool {
        address >= self.address && address.checked_add(size).is_some_and(|end| end <= self.end())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryUsage {
    pub free: u64,
    pub total: u64,
}

/// Allocations that do not overlap, by address.
#[derive(Debug, Default)]
pub struct AllocationTable(BTreeMap<Address, Allocation>);

impl AllocationTable {
    pub fn insert(&mut self, allocation: Allocation) {
        self.0.insert(allocation.address, allocation);
    }

    /// Removes the allocation that starts at `address`, if `accept` agrees to its kind.
    pub fn remove(&mut self, address: Address, accept: impl FnOnce(MemoryKind) -> bool) -> Option<Allocation> {
        self.0.get(&address).filter(|found| accept(found.kind))?;
        self.0.remove(&address)
    }

    pub fn containing(&self, address: Address) -> Option<Allocation> {
        self.overlapping(address, 1)
    }

    /// The last allocation that has a byte among the `size` from `address`.
    pub fn overlapping(&self, address: Address, size: u64) -> Option<Allocation> {
        self.last_before(address.saturating_add(size)).filter(|found| found.end() > address)
    }

    /// The last allocation that starts below `address`.
    pub fn last_before(&self, address: Address) -> Option<Allocation> {
        self.0.range(..address).next_back().map(|(_, found)| *found)
    }

    pub fn iter(&self) -> impl Iterator<Item = Allocation> {
        self.0.values().copied()
    }
}
