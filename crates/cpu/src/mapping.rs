//! Address space that is reserved at once and opened piece by piece.

use std::io;
use std::ops::Range;

use libc::{MAP_ANONYMOUS, MAP_FAILED, MAP_FIXED, MAP_NORESERVE, MAP_PRIVATE, c_int};
use warploom_runtime::Address;

use crate::machine;

const FLAGS: c_int = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

#[derive(Clone, Copy)]
pub enum Access {
    ReadWrite,
    ReadExecute,
}

/// Any access to a part that is not open faults. Ranges given to it are whole pages.
pub struct Mapping(Range<Address>);

impl Mapping {
    pub fn reserve(bytes: u64) -> io::Result<Self> {
        // SAFETY: a new mapping at an address of the system's choice disturbs nothing.
        let start = unsafe { libc::mmap(std::ptr::null_mut(), bytes as usize, libc::PROT_NONE, FLAGS, -1, 0) };
        if start == MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        Ok(Self(start as Address..start as Address + bytes))
    }

    pub fn range(&self) -> Range<Address> {
        self.0.clone()
    }

    pub fn open(&self, range: Range<Address>, access: Access) -> io::Result<()> {
        let protection = match access {
            Access::ReadWrite => libc::PROT_READ | libc::PROT_WRITE,
            Access::ReadExecute => libc::PROT_READ | libc::PROT_EXEC,
        };
        let (start, bytes) = self.part(range);
        // SAFETY: the range is part of this mapping, which no Rust reference points into.
        if unsafe { libc::mprotect(start, bytes, protection) } == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
    }

    /// Gives the pages back to the system. They hold zeros when they are opened again.
    pub fn close(&self, range: Range<Address>) {
        let (start, bytes) = self.part(range);
        // SAFETY: as in `open`. If the call fails, the pages only stay open.
        unsafe { libc::mmap(start, bytes, libc::PROT_NONE, FLAGS | MAP_FIXED, -1, 0) };
    }

    pub fn prefer_huge_pages(&self, range: Range<Address>) {
        let (start, bytes) = self.part(range);
        // SAFETY: this advice changes no contents, and the system is free to refuse it.
        unsafe { libc::madvise(start, bytes, libc::MADV_HUGEPAGE) };
    }

    fn part(&self, range: Range<Address>) -> (*mut libc::c_void, usize) {
        assert!(self.0.start <= range.start && range.start <= range.end && range.end <= self.0.end);
        (range.start as *mut _, (range.end - range.start) as usize)
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        let (start, bytes) = self.part(self.range());
        // SAFETY: the range is this mapping's own.
        unsafe { libc::munmap(start, bytes) };
    }
}

/// Zeroed memory between two stretches of address space that fault.
pub struct Guarded {
    mapping: Mapping,
    open: Range<Address>,
}

impl Guarded {
    /// Under `ulimit -v` the guards are narrower than asked.
    pub fn new(bytes: u64, guard_bytes: u64) -> io::Result<Self> {
        const NARROW_GUARD: u64 = 256 << 10;
        let guard = if machine::address_space_limit().is_some() { guard_bytes.min(NARROW_GUARD) } else { guard_bytes };
        let bytes = bytes.next_multiple_of(machine::page_bytes());
        let mapping = Mapping::reserve(bytes + 2 * guard)?;
        let start = mapping.range().start + guard;
        mapping.open(start..start + bytes, Access::ReadWrite)?;
        Ok(Self { mapping, open: start..start + bytes })
    }

    pub fn start(&self) -> *mut u8 {
        self.open.start as *mut u8
    }

    pub fn end(&self) -> *mut u8 {
        self.open.end as *mut u8
    }

    pub fn bytes(&self) -> u64 {
        self.open.end - self.open.start
    }

    /// Whether `address` is in the memory or its guards.
    pub fn surrounds(&self, address: Address) -> bool {
        self.mapping.range().contains(&address)
    }
}
