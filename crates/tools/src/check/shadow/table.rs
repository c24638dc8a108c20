//! Finds the object in global memory that an address belongs to, or was meant for.
//!
//! The device leaves wide gaps between allocations and is slow to reuse an address, so the nearest object is the one
//! that the pointer came from.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::object::{Array, Home, Object};

/// As far as a 32-bit index reaches. The device keeps the host's memory further away than this.
const REACH: u64 = 32 << 30;
/// Objects in the host's memory have other data all around.
const REACH_IN_HOST_MEMORY: u64 = 256;

#[derive(Default)]
pub struct Table {
    /// By their start. None overlaps another.
    entries: BTreeMap<u64, Entry>,
}

enum Entry {
    Live(Arc<Object>),
    Freed(Array),
}

impl Entry {
    fn array(&self) -> &Array {
        match self {
            Entry::Live(object) => &object.array,
            Entry::Freed(array) => array,
        }
    }
}

/// What is wrong with an access that no live object holds.
pub enum Stray {
    Freed(Array),
    Near(Array),
    InHostMemory,
    Nowhere,
}

fn is_mapped(address: u64) -> bool {
    // SAFETY: the call changes nothing, and fails for a page that is not mapped.
    let probe = |page_bytes: u64| unsafe { libc::msync((address & !(page_bytes - 1)) as *mut _, 1, libc::MS_ASYNC) };
    // SAFETY: the call has no precondition.
    probe(unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as u64) == 0
}

impl Table {
    /// Whatever lay there before is forgotten. That includes the device's own allocation around a variable.
    pub fn insert(&mut self, object: Object) -> Arc<Object> {
        self.take(object.array.range.clone());
        let object = Arc::new(object);
        self.entries.insert(object.array.range.start, Entry::Live(object.clone()));
        object
    }

    pub fn free(&mut self, range: Range<u64>) {
        for array in self.take(range).into_iter().filter(|array| array.home != Home::Host) {
            self.entries.insert(array.range.start, Entry::Freed(array));
        }
    }

    fn take(&mut self, range: Range<u64>) -> Vec<Array> {
        let before = self.entries.range(..range.end).rev().map(|(_, entry)| entry.array());
        let arrays = Vec::from_iter(before.take_while(|array| array.range.end > range.start).cloned());
        for array in &arrays {
            if let Some(Entry::Live(object)) = self.entries.remove(&array.range.start) {
                object.mark_freed();
            }
        }
        arrays
    }

    pub fn holding(&self, address: u64) -> Option<&Arc<Object>> {
        match self.entries.range(..=address).next_back()? {
            (_, Entry::Live(object)) if address < object.array.range.end => Some(object),
            _ => None,
        }
    }

    /// Also gives the addresses around this one that belong to no other object.
    pub fn stray(&self, address: u64) -> (Stray, Range<u64>) {
        let before = self.entries.range(..=address).next_back().map(|(_, entry)| entry);
        let after = self.entries.range(address.saturating_add(1)..).next().map(|(_, entry)| entry);
        let reaches = |entry: &&Entry| {
            entry.array().distance(address)
                <= if entry.array().home == Home::Host { REACH_IN_HOST_MEMORY } else { REACH }
        };
        let nearest =
            before.into_iter().chain(after).filter(reaches).min_by_key(|entry| entry.array().distance(address));
        let stray = match nearest {
            Some(Entry::Live(object)) => Stray::Near(object.array.clone()),
            Some(Entry::Freed(array)) => Stray::Freed(array.clone()),
            None if is_mapped(address) => Stray::InHostMemory,
            None => Stray::Nowhere,
        };
        let start = before.map_or(0, |entry| match entry {
            Entry::Live(object) => object.array.range.end,
            Entry::Freed(array) => array.range.start,
        });
        (stray, start..after.map_or(u64::MAX, |entry| entry.array().range.start))
    }
}
