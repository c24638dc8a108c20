//! The host's side of OpenCL's `printf`. `device/gpu/printf.c` in the toolchain has the kernel's side of the layouts.

use std::sync::Arc;

use warploom_interp::services::{Output, Services};
use warploom_ir::Service;
use warploom_runtime::{Address, Limit, Result, report};

use crate::driver::output;
use crate::session::{PORTABLE_AND_MAPPED, Session, limit_number};

#[repr(C)]
struct Header {
    /// Counts the records that did not fit too.
    used: u64,
    capacity: u64,
}

#[repr(C)]
struct Record {
    bytes: u32,
    argument_bytes: u32,
}

/// Host memory where one launch at a time leaves its calls.
pub struct PrintBuffer {
    session: Arc<Session>,
    pub address: Address,
    capacity: u64,
}

impl PrintBuffer {
    pub fn allocate(session: Arc<Session>) -> Result<Self> {
        let capacity = output(|bytes| session.cuCtxGetLimit(bytes, limit_number(Limit::PrintfBufferBytes)))?;
        let capacity = capacity.next_multiple_of(size_of::<Record>() as u64);
        let bytes = size_of::<Header>() as u64 + capacity;
        let address = output(|address| session.cuMemHostAlloc(address, bytes, PORTABLE_AND_MAPPED))?;
        let buffer = Self { session, address, capacity };
        buffer.take_used();
        Ok(buffer)
    }

    /// Empties the buffer, and gives how much was asked of it.
    fn take_used(&self) -> u64 {
        // SAFETY: the header is allocated, and no kernel uses it now.
        unsafe { (self.address as *mut Header).replace(Header { used: 0, capacity: self.capacity }) }.used
    }

    fn take_text(&self) -> Vec<u8> {
        let (used, output) = (self.take_used(), Output::new(usize::MAX));
        let (services, records) = (Services { output: &output, heap: None }, self.address + size_of::<Header>() as u64);
        let mut offset = 0;
        while offset < used.min(self.capacity) {
            // SAFETY: a kernel has begun a record here.
            let record = unsafe { ((records + offset) as *const Record).read() };
            let arguments = records + offset + size_of::<Record>() as u64;
            offset += u64::from(record.bytes);
            if offset > self.capacity {
                break;
            }
            let call = [arguments + u64::from(record.argument_bytes), arguments, 0, 0, 0];
            // SAFETY: the record is whole, and its pointers lead into it.
            let _ = unsafe { services.call(Service::OpenClPrintf, call, [0; 3], [0; 3]) };
        }
        if used > self.capacity {
            report("the kernel's printf buffer overflowed, and its later messages are lost");
        }
        output.take().text
    }
}

impl Drop for PrintBuffer {
    fn drop(&mut self) {
        // SAFETY: each launch that uses the buffer keeps it alive.
        let _ = unsafe { self.session.cuMemFreeHost(self.address) };
    }
}

/// Writes what a launch has printed when it is dropped, which is once the launch has ended.
pub struct Printout(pub Arc<PrintBuffer>);

impl Drop for Printout {
    fn drop(&mut self) {
        unsafe extern "C" {
            static stdout: *mut libc::FILE;
        }
        // A fault may have cut a record short.
        if self.0.session.fault().is_some() {
            return;
        }
        let text = self.0.take_text();
        // SAFETY: the text is valid for its length. It goes to C's stream, to keep its place among the program's own.
        unsafe {
            libc::fwrite(text.as_ptr().cast(), 1, text.len(), stdout);
            libc::fflush(stdout);
        }
    }
}
