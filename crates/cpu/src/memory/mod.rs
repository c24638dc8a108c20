//! A device's allocations, and its share of the arena.

mod arena;
mod ranges;

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};

use warploom_runtime::{Address, Allocation, AllocationTable, Error, MemoryKind, MemoryUsage, Result};
use warploom_tools::Tool;

use crate::fork::Lock;
use crate::machine;
use arena::Arena;

/// Reserved on first use, for as much device and pinned memory as the machine could hold of each.
static ARENA: LazyLock<Option<Shared>> = LazyLock::new(|| {
    let arena = Arena::new(2 * machine::memory_bytes())?;
    Some(Shared { range: arena.range(), arena: Lock::new(arena) })
});

struct Shared {
    arena: Lock<Arena>,
    range: Range<Address>,
}

/// The size of the largest buffer that any kernel may have been given.
static LARGEST: AtomicU64 = AtomicU64::new(0);

pub fn note_buffer(size: u64) {
    LARGEST.fetch_max(size, Ordering::Relaxed);
}

pub fn largest_buffer() -> u64 {
    LARGEST.load(Ordering::Relaxed)
}

pub struct Memory {
    book: Lock<Book>,
    tool: Option<Arc<dyn Tool>>,
}

struct Book {
    table: AllocationTable,
    /// The program's own memory that holds `__managed__` variables.
    lent: AllocationTable,
    device: MemoryUsage,
    /// Pinned memory is the host's, and does not count against the device's.
    host: MemoryUsage,
}

impl Book {
    fn usage_of(&mut self, kind: MemoryKind) -> &mut MemoryUsage {
        if kind == MemoryKind::Pinned { &mut self.host } else { &mut self.device }
    }
}

impl Memory {
    pub fn new(tool: Option<Arc<dyn Tool>>, device_bytes: u64, host_bytes: u64) -> Self {
        let [device, host] = [device_bytes, host_bytes].map(|total| MemoryUsage { free: total, total });
        Self {
            book: Lock::new(Book { table: AllocationTable::default(), lent: AllocationTable::default(), device, host }),
            tool,
        }
    }

    /// Whether a tool looks for faults, and so needs gaps between objects.
    pub fn is_checked(&self) -> bool {
        self.tool.as_ref().is_some_and(|tool| tool.finds_faults())
    }

    fn tell(&self, event: impl FnOnce(&dyn Tool)) {
        if let Some(tool) = &self.tool {
            event(&**tool);
        }
    }

    pub fn allocate(&self, kind: MemoryKind, size: u64) -> Result<Address> {
        let size = size.max(1);
        let shared = ARENA.as_ref().ok_or(Error::OutOfMemory)?;
        let mut book = self.book.lock();
        let left = book.usage_of(kind).free.checked_sub(size).ok_or(Error::OutOfMemory)?;
        let place = if self.is_checked() { Arena::allocate_apart } else { Arena::allocate };
        let address = place(&mut shared.arena.lock(), size).ok_or(Error::OutOfMemory)?;
        note_buffer(size);
        book.usage_of(kind).free = left;
        book.table.insert(Allocation { address, size, kind });
        drop(book);
        self.tell(|tool| tool.allocated(Allocation { address, size, kind }));
        Ok(address)
    }

    /// Frees what the program allocated.
    pub fn free(&self, address: Address) -> Result<()> {
        self.free_if(address, |kind| !matches!(kind, MemoryKind::Registered | MemoryKind::Variable))
    }

    fn free_if(&self, address: Address, accept: fn(MemoryKind) -> bool) -> Result<()> {
        let mut book = self.book.lock();
        let freed = book.table.remove(address, accept).ok_or(Error::NotAllocated(address))?;
        book.usage_of(freed.kind).free += freed.size;
        self.tell(|tool| tool.freed(address));
        ARENA.iter().for_each(|shared| shared.arena.lock().free(address));
        Ok(())
    }

    /// Frees and unregisters all but what an [`Owned`] holds.
    pub fn clear(&self) {
        let all: Vec<_> = self.book.lock().table.iter().collect();
        for Allocation { address, .. } in all {
            // Each call refuses the kinds that are not its own.
            let _ = self.free(address).or_else(|_| self.unregister(address));
        }
    }

    pub fn register(&self, address: Address, size: u64) -> Result<()> {
        if address == 0 || size == 0 || address.checked_add(size).is_none() {
            return Err(Error::InvalidValue(format!("{size} bytes at {address:#x} are not host memory")));
        }
        let table = &mut self.book.lock().table;
        if table.overlapping(address, size).is_some() {
            return Err(Error::AlreadyRegistered(address));
        }
        let allocation = Allocation { address, size, kind: MemoryKind::Registered };
        table.insert(allocation);
        self.tell(|tool| tool.allocated(allocation));
        note_buffer(size);
        Ok(())
    }

    pub fn unregister(&self, address: Address) -> Result<()> {
        let removed = self.book.lock().table.remove(address, |kind| kind == MemoryKind::Registered);
        removed.map(|_| self.tell(|tool| tool.freed(address))).ok_or(Error::NotRegistered(address))
    }

    /// Notes that a variable lives in the program's own memory.
    pub fn note_lent(&self, address: Address, size: u64) {
        self.book.lock().lent.insert(Allocation { address, size, kind: MemoryKind::Variable });
    }

    pub fn note_variable(&self, name: &str, address: Address, size: u64) {
        self.tell(|tool| tool.variable_placed(name, address, size));
    }

    pub fn allocation_at(&self, address: Address) -> Option<Allocation> {
        self.book.lock().table.containing(address)
    }

    /// The program's own allocation whose edge is nearest to `address`.
    pub fn allocation_near(&self, address: Address) -> Option<Allocation> {
        let distance = |near: &Allocation| near.address.abs_diff(address).min(near.end().abs_diff(address));
        self.book.lock().table.iter().filter(|near| near.kind != MemoryKind::Variable).min_by_key(distance)
    }

    /// Whether `address` is in or near memory that a GPU could reach.
    pub fn is_reachable(&self, address: Address) -> bool {
        if ARENA.as_ref().is_some_and(|shared| shared.range.contains(&address)) {
            return true;
        }
        // A pointer just past the end is a proper argument.
        let book = self.book.lock();
        [&book.table, &book.lent].iter().any(|table| table.overlapping(address.saturating_sub(1), 2).is_some())
    }

    pub fn usage(&self) -> MemoryUsage {
        self.book.lock().device
    }
}

/// Zeroed device memory that the runtime holds for itself, and that the program cannot free.
pub struct Owned {
    memory: Arc<Memory>,
    address: Address,
}

impl Owned {
    pub fn new(memory: &Arc<Memory>, size: u64) -> Result<Self> {
        let address = memory.allocate(MemoryKind::Variable, size)?;
        if !ARENA.iter().all(|shared| shared.arena.lock().is_zeroed(size)) {
            // SAFETY: the allocation is new, and has this size.
            unsafe { (address as *mut u8).write_bytes(0, size as usize) };
        }
        Ok(Self { address, memory: memory.clone() })
    }

    pub fn address(&self) -> Address {
        self.address
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        let freed = self.memory.free_if(self.address, |kind| kind == MemoryKind::Variable);
        debug_assert!(freed.is_ok());
    }
}
