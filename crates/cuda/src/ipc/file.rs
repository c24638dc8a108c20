//! Files without a name, and views of them.

use std::fs::{self, File};
use std::io;
use std::ops::Range;
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::fs::MetadataExt;

use warploom_runtime::Address;
use warploom_runtime::calls::{self, Cause};

use crate::error::*;

impl From<io::Error> for Status {
    fn from(error: io::Error) -> Self {
        calls::explain(|| Cause::new(error.to_string()));
        cudaErrorOperatingSystem
    }
}

pub fn create() -> Result<File> {
    // SAFETY: the name is a C string, and a descriptor that the call gives is new.
    match unsafe { libc::memfd_create(c"warploom".as_ptr(), libc::MFD_CLOEXEC) } {
        ..0 => Err(io::Error::last_os_error().into()),
        // SAFETY: as above.
        descriptor => Ok(unsafe { File::from_raw_fd(descriptor) }),
    }
}

pub fn page_bytes() -> u64 {
    // SAFETY: this only asks.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as u64 }
}

/// The pages that hold these bytes.
pub fn pages_around(bytes: Range<u64>) -> Range<u64> {
    bytes.start / page_bytes() * page_bytes()..bytes.end.next_multiple_of(page_bytes())
}

/// Some bytes of a process's file: a `cudaIpcMemHandle_t`, a `cudaIpcEventHandle_t` or a `cudaMemPoolPtrExportData`.
#[derive(Clone, Copy)]
#[repr(C, packed)]
pub struct Ticket {
    process: u32,
    descriptor: i32,
    /// Tells the file from a later one with the same descriptor.
    identity: [u64; 2],
    start: u64,
    end: u64,
    unused: [u64; 3],
}

fn identity(file: &fs::Metadata) -> [u64; 2] {
    [file.dev(), file.ino()]
}

impl Ticket {
    pub fn new(file: &File, Range { start, end }: Range<u64>) -> Result<Self> {
        let (process, descriptor) = (std::process::id(), file.as_raw_fd());
        Ok(Self { process, descriptor, identity: identity(&file.metadata()?), start, end, unused: [0; 3] })
    }

    pub fn open(&self) -> Result<File> {
        let path = format!("/proc/{}/fd/{}", { self.process }, { self.descriptor });
        if !fs::metadata(&path).is_ok_and(|found| identity(&found) == { self.identity }) {
            return Err(invalid(|| Cause::new("the handle is not one that a live process of this user has made")));
        }
        Ok(File::options().read(true).write(true).open(path)?)
    }
}

/// A ticket's bytes in this process.
pub struct View {
    pages: Range<Address>,
    pub bytes: Range<Address>,
}

impl View {
    pub fn new(file: &File, ticket: &Ticket) -> Result<Self> {
        let found = file.metadata()?;
        require(identity(&found) == { ticket.identity } && ticket.start < ticket.end && ticket.end <= found.len())?;
        let offsets = pages_around(ticket.start..ticket.end);
        // SAFETY: the system chooses the place.
        let start = unsafe { map(file, offsets.clone(), None) }?;
        let address = |offset| start + (offset - offsets.start);
        Ok(Self { pages: start..address(offsets.end), bytes: address(ticket.start)..address(ticket.end) })
    }
}

impl Drop for View {
    fn drop(&mut self) {
        // SAFETY: the pages are this view's own.
        unsafe { libc::munmap(self.pages.start as *mut _, (self.pages.end - self.pages.start) as usize) };
    }
}

/// # Safety
/// What lies at `place` may be replaced by these pages of the file.
pub unsafe fn map(file: &File, offsets: Range<u64>, place: Option<Address>) -> Result<Address> {
    let (length, access) = ((offsets.end - offsets.start) as usize, libc::PROT_READ | libc::PROT_WRITE);
    let (wanted, flags) = (place.unwrap_or(0) as *mut _, libc::MAP_SHARED | place.map_or(0, |_| libc::MAP_FIXED));
    // SAFETY: the caller gives up the place.
    match unsafe { libc::mmap(wanted, length, access, flags, file.as_raw_fd(), offsets.start as i64) } {
        libc::MAP_FAILED => Err(io::Error::last_os_error().into()),
        start => Ok(start as Address),
    }
}
