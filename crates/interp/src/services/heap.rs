//! The heap behind a kernel's `malloc` and `free`.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use parking_lot::Mutex;

const ALIGN: u64 = 16;

/// Hands out the smallest gap that fits. It never touches the memory, so a kernel's stray writes cannot confuse it.
pub struct Heap(Mutex<Book>);

#[derive(Default)]
struct Book {
    /// The size of each allocation, by its address.
    used: HashMap<u64, u64>,
    /// The size of each gap, by its address. No two gaps touch.
    gaps: BTreeMap<u64, u64>,
    /// The same gaps, as size and address.
    gaps_by_size: BTreeSet<(u64, u64)>,
}

impl Heap {
    pub fn new(memory: Range<u64>) -> Heap {
        let (mut book, start) = (Book::default(), memory.start.next_multiple_of(ALIGN));
        book.add_gap(start, memory.end.saturating_sub(start));
        Heap(Mutex::new(book))
    }

    pub fn allocate(&self, bytes: u64) -> Option<u64> {
        let bytes = bytes.max(1).checked_next_multiple_of(ALIGN)?;
        let mut book = self.0.lock();
        let &(size, address) = book.gaps_by_size.range((bytes, 0)..).next()?;
        book.remove_gap(address);
        book.add_gap(address + bytes, size - bytes);
        book.used.insert(address, bytes);
        Some(address)
    }

    /// Returns whether an allocation started at the address.
    pub fn free(&self, address: u64) -> bool {
        let mut book = self.0.lock();
        let Some(bytes) = book.used.remove(&address) else { return false };
        let before = book.gaps.range(..address).next_back().filter(|&(start, size)| start + size == address);
        let start = before.map_or(address, |(&start, _)| start);
        let merged = book.remove_gap(start) + bytes + book.remove_gap(address + bytes);
        book.add_gap(start, merged);
        true
    }
}

impl Book {
    fn add_gap(&mut self, address: u64, size: u64) {
        if size > 0 {
            self.gaps.insert(address, size);
            self.gaps_by_size.insert((size, address));
        }
    }

    /// Returns its size, or 0 if no gap starts there.
    fn remove_gap(&mut self, address: u64) -> u64 {
        let size = self.gaps.remove(&address).unwrap_or(0);
        self.gaps_by_size.remove(&(size, address));
        size
    }
}
