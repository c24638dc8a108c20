//! The things that a pointer can come from.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::{Mutex, MutexGuard};

use super::byte_set::PAGE_BYTES;
use super::footprint::Footprints;
use super::{Shadow, poison};

/// Filling more would cost memory that the program may never use. A larger object counts as written.
const MOST_POISONED_BYTES: u64 = 256 << 20;
const PAGES_PER_CHUNK: u64 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    Device,
    Managed,
    Pinned,
    /// The program's own memory, which kernels may use.
    Host,
    Variable,
    /// From `malloc` in a kernel.
    Heap,
    Buffer,
    SubBuffer,
    Shared,
    DynamicShared,
    LocalArgument,
    Private,
}

/// An object, as a message describes it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Array {
    pub range: Range<u64>,
    pub home: Home,
    pub name: Option<Arc<str>>,
}

impl Array {
    pub fn new(start: u64, bytes: u64, home: Home, name: Option<&str>) -> Array {
        Array { range: start..start + bytes, home, name: name.map(Arc::from) }
    }

    pub fn bytes(&self) -> u64 {
        self.range.end - self.range.start
    }

    /// How far outside the address lies.
    pub fn distance(&self, address: u64) -> u64 {
        self.range.start.saturating_sub(address).max(address.saturating_add(1).saturating_sub(self.range.end))
    }

    /// The array's part of its page with this number.
    pub fn page(&self, number: u64) -> Range<u64> {
        let start = (self.range.start / PAGE_BYTES + number) * PAGE_BYTES;
        start.max(self.range.start)..(start + PAGE_BYTES).min(self.range.end)
    }

    pub fn page_number(&self, address: u64) -> u64 {
        address / PAGE_BYTES - self.range.start / PAGE_BYTES
    }

    pub fn pages(&self) -> u64 {
        self.range.end.div_ceil(PAGE_BYTES) - self.range.start / PAGE_BYTES
    }
}

/// An array in global memory, with a shadow that is made as it is needed.
pub struct Object {
    pub array: Array,
    is_poisoned: bool,
    is_freed: AtomicBool,
    chunks: Box<[OnceLock<Chunk>]>,
}

type Chunk = Box<[Mutex<Page>]>;

pub struct Page {
    pub shadow: Shadow,
    pub footprints: Footprints,
    /// The command whose accesses the shadow holds.
    launch: u64,
}

impl Object {
    /// For memory whose every byte has a value.
    pub fn defined(array: Array) -> Object {
        let chunks = (0..array.pages().div_ceil(PAGES_PER_CHUNK)).map(|_| OnceLock::new()).collect();
        Object { array, is_poisoned: false, is_freed: AtomicBool::new(false), chunks }
    }

    /// # Safety
    /// The memory has just been allocated.
    pub unsafe fn undefined(array: Array) -> Object {
        let is_poisoned = array.bytes() <= MOST_POISONED_BYTES;
        if is_poisoned {
            // SAFETY: the caller's promise.
            unsafe { poison::fill(array.range.clone()) };
        }
        Object { is_poisoned, ..Object::defined(array) }
    }

    pub fn is_freed(&self) -> bool {
        self.is_freed.load(Ordering::Relaxed)
    }

    pub(super) fn mark_freed(&self) {
        self.is_freed.store(true, Ordering::Relaxed);
    }

    /// The page around an address inside the object.
    pub fn page(&self, address: u64) -> MutexGuard<'_, Page> {
        let number = self.array.page_number(address);
        let first = number - number % PAGES_PER_CHUNK;
        let chunk = self.chunks[(number / PAGES_PER_CHUNK) as usize].get_or_init(|| {
            (first..self.array.pages().min(first + PAGES_PER_CHUNK)).map(|number| self.new_page(number)).collect()
        });
        chunk[(number - first) as usize].lock()
    }

    /// The same, ready for the accesses of a launch.
    pub fn page_for_launch(&self, address: u64, launch: u64) -> MutexGuard<'_, Page> {
        let mut page = self.page(address);
        if std::mem::replace(&mut page.launch, launch) != launch {
            page.shadow.forget_accesses();
            // SAFETY: a kernel is about to access the object, which is not freed.
            unsafe { poison::settle(&mut page.shadow) };
        }
        page
    }

    fn new_page(&self, number: u64) -> Mutex<Page> {
        let mut shadow = Shadow::new(self.array.page(number));
        shadow.undefined.fill(shadow.range.clone(), self.is_poisoned);
        Mutex::new(Page { shadow, footprints: Footprints::default(), launch: 0 })
    }
}
