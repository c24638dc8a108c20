//! What the host does for a kernel, be it interpreted or compiled.

mod heap;
mod output;
mod printf;

use std::sync::LazyLock;
use std::time::Instant;

use warploom_ir::{Service, Type};

pub use heap::Heap;
pub use output::{Output, Printed};

use crate::memory;
use printf::Dialect;

/// Longer strings are cut.
const MAX_STRING_BYTES: usize = 1 << 20;

#[derive(Clone, Copy)]
pub struct Services<'a> {
    pub output: &'a Output,
    /// Without one, `malloc` gives null.
    pub heap: Option<&'a Heap>,
}

/// Why a service ends the launch.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ServiceError {
    /// Holds the line that CUDA prints.
    #[error("{0}")]
    Assertion(String),
    #[error("free() was given {0:#x}, which malloc() did not return or which is already free")]
    InvalidFree(u64),
}

impl Services<'_> {
    /// Carries out one thread's call. No lock is held while the kernel's pointers are followed.
    ///
    /// # Safety
    /// Each pointer among the arguments is readable, or raises a signal that the caller handles.
    pub unsafe fn call(
        self,
        service: Service,
        args: [u64; 5],
        block: [u32; 3],
        thread: [u32; 3],
    ) -> Result<u64, ServiceError> {
        let memory = KernelMemory(());
        match service {
            Service::Printf => Ok(self.print(memory, Dialect::Cuda, args).into()),
            Service::OpenClPrintf => Ok(self.print(memory, Dialect::OpenCl, args).into()),
            Service::Malloc => Ok(self.heap.and_then(|heap| heap.allocate(args[0])).unwrap_or(0)),
            Service::Free if args[0] == 0 || self.heap.is_some_and(|heap| heap.free(args[0])) => Ok(0),
            Service::Free => Err(ServiceError::InvalidFree(args[0])),
            Service::AssertFail => Err(ServiceError::Assertion(assertion(memory, args, block, thread))),
        }
    }

    fn print(self, memory: KernelMemory, dialect: Dialect, [format, arguments, ..]: [u64; 5]) -> u32 {
        const FAILED: u32 = -1i32 as u32;
        let Some(format) = memory.string(format, MAX_STRING_BYTES) else { return FAILED };
        let formatted = printf::format(memory, dialect, &format, arguments);
        self.output.push(formatted.text);
        match dialect {
            Dialect::Cuda => formatted.arguments,
            Dialect::OpenCl if formatted.is_malformed => FAILED,
            Dialect::OpenCl => 0,
        }
    }
}

fn assertion(
    memory: KernelMemory,
    [message, file, line, function, _]: [u64; 5],
    block: [u32; 3],
    thread: [u32; 3],
) -> String {
    let text =
        |address| String::from_utf8_lossy(&memory.string(address, MAX_STRING_BYTES).unwrap_or_default()).into_owned();
    let [message, file, function] = [message, file, function].map(text);
    let [block, thread] = [block, thread].map(|[x, y, z]| format!("[{x},{y},{z}]"));
    format!("{file}:{}: {function}: block: {block}, thread: {thread} Assertion `{message}` failed.", line as u32)
}

/// Nanoseconds that never fall.
pub extern "C" fn clock() -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_nanos() as u64
}

/// Stands for the promise made to [`Services::call`], which alone creates one.
#[derive(Clone, Copy)]
struct KernelMemory(());

impl KernelMemory {
    fn byte(self, address: u64) -> u8 {
        // SAFETY: the promise that this value stands for.
        unsafe { memory::load(address, Type::I8) as u8 }
    }

    fn integer(self, address: u64, bytes: u64) -> u64 {
        (0..bytes).rev().fold(0, |bits, index| bits << 8 | u64::from(self.byte(address.wrapping_add(index))))
    }

    /// A C string, unless the pointer is null. No byte past the limit is read.
    fn string(self, address: u64, limit: usize) -> Option<Vec<u8>> {
        let bytes = (0..limit as u64).map(|index| self.byte(address.wrapping_add(index)));
        (address != 0).then(|| bytes.take_while(|&byte| byte != 0).collect())
    }
}
