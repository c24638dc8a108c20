//! The memory of a case, between pages that fault and shared with child processes.

use std::io;

use crate::{Buffer, Case};

/// Wide enough that a stride of pages does not step over it.
const GUARD_BYTES: usize = 1 << 20;
/// A multiple of any system's page size.
const PAGE_BYTES: usize = 1 << 16;

pub struct Guarded {
    mapping: *mut u8,
    mapped_bytes: usize,
    pub start: *mut u8,
}

impl Guarded {
    pub fn new(buffer: &Buffer) -> io::Result<Guarded> {
        let open_bytes = buffer.bytes.next_multiple_of(PAGE_BYTES);
        let mapped_bytes = open_bytes + 2 * GUARD_BYTES;
        let flags = libc::MAP_SHARED | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: a new mapping at an address of the system's choice disturbs nothing.
        let mapping = unsafe { libc::mmap(std::ptr::null_mut(), mapped_bytes, libc::PROT_NONE, flags, -1, 0) };
        if mapping == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        let open = mapping.cast::<u8>().wrapping_add(GUARD_BYTES);
        let start = open.wrapping_add(if buffer.ends_at_guard { open_bytes - buffer.bytes } else { 0 });
        let guarded = Guarded { mapping: mapping.cast(), mapped_bytes, start };
        // SAFETY: the range lies within the new mapping.
        if unsafe { libc::mprotect(open.cast(), open_bytes, libc::PROT_READ | libc::PROT_WRITE) } != 0 {
            return Err(io::Error::last_os_error());
        }
        for (offset, contents) in &buffer.pieces {
            assert!(offset + contents.len() <= buffer.bytes);
            // SAFETY: the piece lies within the open part.
            unsafe { std::ptr::copy_nonoverlapping(contents.as_ptr(), start.add(*offset), contents.len()) };
        }
        Ok(guarded)
    }
}

impl Drop for Guarded {
    fn drop(&mut self) {
        // SAFETY: the mapping is this value's own.
        unsafe { libc::munmap(self.mapping.cast(), self.mapped_bytes) };
    }
}

pub struct Memory<'a> {
    case: &'a Case,
    buffers: Vec<Guarded>,
    pub params: Vec<u8>,
    pub variables: Vec<u64>,
}

impl Memory<'_> {
    pub fn new(case: &Case, launch: usize) -> io::Result<Memory<'_>> {
        let buffers = case.buffers.iter().map(Guarded::new).collect::<io::Result<Vec<_>>>()?;
        let pointers = buffers.iter().flat_map(|buffer| (buffer.start as u64).to_le_bytes());
        let params = case.scalars[launch].into_iter().chain(pointers).collect();
        let variables = case.variables.iter().map(|&index| buffers[index].start as u64).collect();
        Ok(Memory { case, buffers, params, variables })
    }

    /// The buffers as they are now.
    pub fn contents(&self) -> Vec<Buffer> {
        let mut buffers = self.case.buffers.clone();
        for (buffer, guarded) in buffers.iter_mut().zip(&self.buffers) {
            for (offset, contents) in &mut buffer.pieces {
                // SAFETY: `Guarded::new` has checked that the piece lies within the open part.
                unsafe {
                    std::ptr::copy_nonoverlapping(guarded.start.add(*offset), contents.as_mut_ptr(), contents.len())
                };
            }
        }
        buffers
    }
}
