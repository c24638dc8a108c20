//! Best-fit bookkeeping of free address ranges.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::Range;

use warploom_runtime::Address;

/// Free ranges; neighbours are joined.
#[derive(Default)]
pub struct FreeRanges {
    /// Start to end.
    by_address: BTreeMap<Address, Address>,
    /// Length and start.
    by_length: BTreeSet<(u64, Address)>,
}

impl FreeRanges {
    /// Takes `bytes` from the front of the shortest range that has them.
    pub fn take(&mut self, bytes: u64) -> Option<Range<Address>> {
        let &(length, start) = self.by_length.range((bytes, 0)..).next()?;
        self.remove(start..start + length);
        if length > bytes {
            self.insert(start + bytes..start + length);
        }
        Some(start..start + bytes)
    }

    /// Returns the free range that `range` has become a part of.
    pub fn give(&mut self, mut range: Range<Address>) -> Range<Address> {
        if let Some((&start, &end)) = self.by_address.range(..range.start).next_back()
            && end == range.start
        {
            self.remove(start..end);
            range.start = start;
        }
        if let Some(&end) = self.by_address.get(&range.end) {
            self.remove(range.end..end);
            range.end = end;
        }
        self.insert(range.clone());
        range
    }

    /// `range` is one whole free range.
    pub fn remove(&mut self, range: Range<Address>) {
        self.by_address.remove(&range.start);
        self.by_length.remove(&(range.end - range.start, range.start));
    }

    fn insert(&mut self, range: Range<Address>) {
        self.by_address.insert(range.start, range.end);
        self.by_length.insert((range.end - range.start, range.start));
    }
}

/// Freed ranges that wait for reuse, so that a stale pointer does not at once point into other data.
#[derive(Default)]
pub struct Quarantine {
    ranges: VecDeque<Range<Address>>,
    bytes: u64,
}

impl Quarantine {
    pub fn push(&mut self, range: Range<Address>) {
        self.bytes += range.end - range.start;
        self.ranges.push_back(range);
    }

    /// Lets the oldest range go while more than `keep_bytes` are held.
    pub fn pop_above(&mut self, keep_bytes: u64) -> Option<Range<Address>> {
        let oldest = self.ranges.pop_front_if(|_| self.bytes > keep_bytes)?;
        self.bytes -= oldest.end - oldest.start;
        Some(oldest)
    }
}
