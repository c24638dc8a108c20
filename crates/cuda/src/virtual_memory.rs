//! Address space that the program reserves, and the memory that it maps there.
//!
//! A piece of memory is a file without a name, so this is for devices that share the host's memory. Each device knows a
//! run of neighbouring mappings as one registered allocation, which lets a copy or an array span them.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::fd::AsRawFd;

use libc::{MAP_ANONYMOUS, MAP_FIXED, MAP_NORESERVE, MAP_PRIVATE, MAP_SHARED, PROT_NONE, PROT_READ, PROT_WRITE};
use parking_lot::Mutex;
use warploom_runtime::Address;

use crate::context::Context;
use crate::error::*;
use crate::handles::Handle;

pub const GRANULARITY: u64 = 2 << 20;
/// Values of `CUmemAccess_flags`.
pub const NO_ACCESS: u32 = 0;
pub const READ: u32 = 1;
pub const READ_WRITE: u32 = 3;

pub static SPACE: Mutex<Space> =
    Mutex::new(Space { reservations: BTreeMap::new(), mappings: BTreeMap::new(), registered: Vec::new() });

pub struct Space {
    /// The end of each, by its start.
    reservations: BTreeMap<Address, Address>,
    mappings: BTreeMap<Address, Mapping>,
    /// By device.
    registered: Vec<(i32, Range<Address>)>,
}

struct Mapping {
    end: Address,
    piece: Handle,
    /// By device.
    access: BTreeMap<i32, u32>,
}

/// Fails unless the bytes are whole granules.
pub fn granules(start: Address, size: u64) -> Result<Range<Address>> {
    require(size != 0 && (start | size).is_multiple_of(GRANULARITY))?;
    Ok(start..start.checked_add(size).ok_or(cudaErrorInvalidValue)?)
}

/// Maps bytes that fault until they are given access.
///
/// # Safety
/// With `MAP_FIXED`, the range is reserved.
unsafe fn map(range: &Range<Address>, flags: i32, descriptor: i32) -> Result<Address> {
    // SAFETY: the caller guarantees that nothing else is replaced.
    match unsafe { libc::mmap(range.start as _, (range.end - range.start) as usize, PROT_NONE, flags, descriptor, 0) } {
        libc::MAP_FAILED => Err(cudaErrorMemoryAllocation),
        start => Ok(start as Address),
    }
}

/// # Safety
/// The range is reserved.
unsafe fn give_back(range: Range<Address>) {
    // SAFETY: the caller guarantees the range. An empty one is refused, which does no harm.
    unsafe { libc::munmap(range.start as _, (range.end - range.start) as usize) };
}

const EMPTY: i32 = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

impl Space {
    /// Starts where `wish` does if that is free.
    pub fn reserve(&mut self, wish: Range<Address>, alignment: u64) -> Result<Address> {
        let size = wish.end - wish.start;
        let padded = wish.start..wish.end.checked_add(alignment).ok_or(cudaErrorMemoryAllocation)?;
        for asked in [wish, padded] {
            // SAFETY: without `MAP_FIXED` the system chooses free addresses, which are then this function's own.
            unsafe {
                let found = map(&asked, EMPTY, -1)?;
                let (start, found_end) = (found.next_multiple_of(alignment), found + (asked.end - asked.start));
                if start + size <= found_end {
                    [found..start, start + size..found_end].into_iter().for_each(|spare| give_back(spare));
                    self.reservations.insert(start, start + size);
                    return Ok(start);
                }
                give_back(found..found_end);
            }
        }
        Err(cudaErrorMemoryAllocation)
    }

    pub fn free(&mut self, range: Range<Address>) -> Result {
        require(self.reservations.get(&range.start) == Some(&range.end) && !self.overlaps_mapping(&range))?;
        self.reservations.remove(&range.start);
        // SAFETY: the range was reserved.
        unsafe { give_back(range) };
        Ok(())
    }

    fn overlaps_mapping(&self, range: &Range<Address>) -> bool {
        self.mappings.range(..range.end).next_back().is_some_and(|(_, mapping)| mapping.end > range.start)
    }

    fn mapping_at(&self, address: Address) -> Result<&Mapping> {
        let last = self.mappings.range(..=address).next_back().map(|(_, mapping)| mapping);
        last.filter(|mapping| address < mapping.end).ok_or(cudaErrorInvalidValue)
    }

    pub fn piece_at(&self, address: Address) -> Result<Handle> {
        Ok(self.mapping_at(address)?.piece)
    }

    pub fn map(&mut self, range: Range<Address>, piece: Handle, file: &File) -> Result {
        let reach = |reached, (&start, &end): (_, &Address)| if start <= reached { end.max(reached) } else { reached };
        let is_reserved = self.reservations.range(..range.end).fold(range.start, reach) >= range.end;
        require(is_reserved && !self.overlaps_mapping(&range) && range.end - range.start <= file.metadata()?.len())?;
        // SAFETY: the range is reserved.
        unsafe { map(&range, MAP_SHARED | MAP_FIXED, file.as_raw_fd()) }?;
        self.mappings.insert(range.start, Mapping { end: range.end, piece, access: BTreeMap::new() });
        Ok(())
    }

    /// Fails unless the range consists of whole mappings.
    fn require_mappings(&self, range: &Range<Address>) -> Result {
        let next = |reached, (&start, mapping): (_, &Mapping)| (start == reached).then_some(mapping.end);
        require(self.mappings.range(range.clone()).try_fold(range.start, next) == Some(range.end))
    }

    /// No command may be using the range. Gives the pieces that were mapped.
    pub fn unmap(&mut self, range: Range<Address>) -> Result<Vec<Handle>> {
        self.require_mappings(&range)?;
        let pieces = self.mappings.extract_if(range.clone(), |_, _| true).map(|(_, mapping)| mapping.piece).collect();
        self.register()?;
        // SAFETY: only reserved ranges are mapped.
        unsafe { map(&range, EMPTY | MAP_FIXED, -1) }.and(Ok(pieces))
    }

    /// All devices get the access that any has.
    pub fn set_access(&mut self, range: Range<Address>, device: i32, access: u32) -> Result {
        self.require_mappings(&range)?;
        for (&start, mapping) in self.mappings.range_mut(range) {
            mapping.access.insert(device, access);
            let protection = match mapping.access.values().max() {
                Some(&READ_WRITE) => PROT_READ | PROT_WRITE,
                Some(&READ) => PROT_READ,
                _ => PROT_NONE,
            };
            // SAFETY: only reserved ranges are mapped.
            if unsafe { libc::mprotect(start as _, (mapping.end - start) as usize, protection) } != 0 {
                return Err(io::Error::last_os_error().into());
            }
        }
        self.register()
    }

    pub fn access(&self, address: Address, device: i32) -> Result<u32> {
        Ok(self.mapping_at(address)?.access.get(&device).copied().unwrap_or(NO_ACCESS))
    }

    /// Brings the devices' allocations up to date.
    fn register(&mut self) -> Result {
        let mut runs: Vec<(i32, Range<Address>)> = Vec::new();
        for device in Context::all()?.iter().map(|context| context.ordinal) {
            let is_open = |mapping: &Mapping| mapping.access.get(&device).is_some_and(|&access| access != NO_ACCESS);
            for (&start, mapping) in self.mappings.iter().filter(|(_, mapping)| is_open(mapping)) {
                match runs.last_mut() {
                    Some((owner, run)) if (*owner, run.end) == (device, start) => run.end = mapping.end,
                    _ => runs.push((device, start..mapping.end)),
                }
            }
        }
        for (device, run) in self.registered.extract_if(.., |run| !runs.contains(run)) {
            // A reset of the device may have done so already.
            let _ = Context::numbered(device)?.device.unregister_host(run.start);
        }
        runs.retain(|run| !self.registered.contains(run));
        for (device, run) in runs {
            Context::numbered(device)?.device.register_host(run.start, run.end - run.start)?;
            self.registered.push((device, run));
        }
        Ok(())
    }
}
