//! Shared allocations. Their pages move into one sparse file, each to the offset that is its address, so allocations
//! that share a page agree about its place.

use std::fs::File;
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use parking_lot::Mutex;
use warploom_runtime::{Address, MemoryKind};

use super::file::{self, Ticket, View};
use crate::context::Context;
use crate::error::*;
use crate::memory::locate;
use crate::transfer::upload;

/// This process's file. A child of `fork` makes its own.
pub fn memory_file() -> Result<Arc<File>> {
    static OWN: Mutex<Option<(u32, Arc<File>)>> = Mutex::new(None);
    let (mut own, process) = (OWN.lock(), std::process::id());
    match &*own {
        Some((maker, file)) if *maker == process => Ok(file.clone()),
        _ => Ok(own.insert((process, Arc::new(file::create()?))).1.clone()),
    }
}

/// An allocation that lies in the file. The file lets go of it on drop.
pub struct Export {
    file: Arc<File>,
    bytes: Range<Address>,
}

impl Export {
    /// Shares the whole allocation around `address`.
    pub fn share(address: Address) -> Result<Ticket> {
        let found = locate(address)?.filter(|(_, found)| found.kind == MemoryKind::Device);
        let (context, allocation) = found.ok_or(cudaErrorInvalidValue)?;
        super::require_support(context.healthy()?)?;
        let (file, bytes) = (memory_file()?, allocation.address..allocation.end());
        let ticket = Ticket::new(&file, bytes.clone())?;
        if !context.state.lock().exports.contains_key(&bytes.start) {
            let export = Self { file, bytes };
            export.move_pages(context)?;
            context.state.lock().exports.entry(allocation.address).or_insert(export);
        }
        Ok(ticket)
    }

    fn move_pages(&self, context: &Context) -> Result {
        context.device.synchronize()?;
        let pages = file::pages_around(self.bytes.clone());
        let length = (pages.end - pages.start) as usize;
        // SAFETY: the pages hold a live allocation in the host's memory, which no command is using. A checker may have
        // closed them. The file's pages replace them with the same contents.
        let contents = unsafe {
            libc::mprotect(pages.start as *mut _, length, libc::PROT_READ | libc::PROT_WRITE);
            let contents = std::slice::from_raw_parts(pages.start as *const u8, length);
            self.file.write_all_at(contents, pages.start)?;
            file::map(&self.file, pages.clone(), Some(pages.start))?;
            &contents[(self.bytes.start - pages.start) as usize..(self.bytes.end - pages.start) as usize]
        };
        if !context.device.is_checked() {
            return Ok(());
        }
        // A checker does not see what other processes write, so it has to take all bytes for written.
        upload(context, self.bytes.start, contents.to_vec().as_slice())
    }
}

impl Drop for Export {
    fn drop(&mut self) {
        let Range { start, end } = self.bytes;
        let mode = libc::FALLOC_FL_PUNCH_HOLE | libc::FALLOC_FL_KEEP_SIZE;
        // SAFETY: this zeroes only bytes that are being freed.
        unsafe { libc::fallocate(self.file.as_raw_fd(), mode, start as i64, (end - start) as i64) };
    }
}

/// Another process's allocation, which kernels can use until it is dropped.
pub struct Import {
    context: &'static Context,
    view: View,
}

impl Import {
    pub fn open(context: &'static Context, file: &File, ticket: &Ticket) -> Result<Address> {
        super::require_support(context)?;
        let view = View::new(file, ticket)?;
        let Range { start, end } = view.bytes;
        context.device.register_host(start, end - start)?;
        context.state.lock().imports.insert(start, Self { context, view });
        Ok(start)
    }

    /// Takes the import that starts at `address` from the program.
    pub fn take(address: Address) -> Option<Self> {
        locate(address).ok()??.0.state.lock().imports.remove(&address)
    }

    pub fn close_when_idle(self) -> Result {
        Ok(self.context.device.synchronize()?)
    }
}

impl Drop for Import {
    fn drop(&mut self) {
        // It is registered, so this cannot fail.
        let _ = self.context.device.unregister_host(self.view.bytes.start);
    }
}
