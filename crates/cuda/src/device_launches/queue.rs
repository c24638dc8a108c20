//! The pinned memory where a kernel leaves its launches. `device_runtime.h` has the kernel's side of the layouts.

use warploom_runtime::{Address, MemoryKind, Result};

use crate::context::Context;

/// A GPU starts children while their parent runs, so a program counts on more launches than its limit of pending ones.
const LAUNCHES: std::ops::RangeInclusive<u64> = 1 << 17..=1 << 22;
const PARAMETER_BYTES_PER_LAUNCH: u64 = 192;
/// In a larger grid, threads that far apart share their last error.
const THREADS_WITH_ERRORS: u64 = 1 << 20;
const HEADER_BYTES: u64 = 256;
const TAIL_STREAM: u64 = 3;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Record {
    pub kernel: u64,
    parameters: Address,
    stream: u64,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub shared_bytes: u32,
}

impl Record {
    pub fn is_tail(&self) -> bool {
        self.stream == TAIL_STREAM
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Layout {
    launches: Address,
    parameters: Address,
    errors: Address,
    most_launches: u64,
    most_bytes: u64,
    error_count: u64,
    device: i32,
}

#[repr(C)]
struct Header {
    own_address: Address,
    layout: Layout,
    usage: Usage,
}

/// What the running kernel has done.
#[derive(Default)]
#[repr(C)]
struct Usage {
    launch_count: u64,
    bytes: u64,
    has_errors: u32,
}

/// Only a reset of the device frees the last one.
pub struct Queue {
    /// Starts with this same address, for a copy to a module's variable.
    pub address: Address,
    layout: Layout,
}

/// What one kernel has left in the queue.
pub struct Contents<'a> {
    pub records: &'a [Record],
    pub has_overflowed: bool,
    parameters: &'a [u8],
}

impl Queue {
    /// Replaces the queue unless it has room for so many launches.
    pub fn provide<'a>(place: &'a mut Option<Self>, context: &Context, launches: u64) -> Result<&'a mut Self> {
        let launches = launches.clamp(*LAUNCHES.start(), *LAUNCHES.end()).next_power_of_two();
        let queue = match place.take() {
            Some(queue) if queue.layout.most_launches >= launches => queue,
            small => {
                small.map_or(Ok(()), |queue| context.device.free(queue.address))?;
                Self::new(context, launches)?
            }
        };
        Ok(place.insert(queue))
    }

    fn new(context: &Context, most_launches: u64) -> Result<Self> {
        let (most_bytes, error_count) = (most_launches * PARAMETER_BYTES_PER_LAUNCH, THREADS_WITH_ERRORS);
        let sizes = [HEADER_BYTES, most_launches * size_of::<Record>() as u64, most_bytes, error_count * 2];
        let address = context.device.allocate(MemoryKind::Pinned, sizes.iter().sum())?;
        let [launches, parameters, errors] = [1, 2, 3].map(|parts| address + sizes[..parts].iter().sum::<u64>());
        let device = context.ordinal;
        let layout = Layout { launches, parameters, errors, most_launches, most_bytes, error_count, device };
        let usage = Usage { has_errors: 1, ..Usage::default() };
        // SAFETY: the memory is new, and has room for the header.
        unsafe { (address as *mut Header).write(Header { own_address: address, layout, usage }) };
        let mut queue = Self { address, layout };
        // SAFETY: no kernel knows of the queue.
        unsafe { queue.take() };
        Ok(queue)
    }

    /// Empties the queue for the next kernel.
    ///
    /// # Safety
    /// No kernel that uses the queue runs, until the contents are dropped.
    pub unsafe fn take(&mut self) -> Contents<'_> {
        let Layout { launches, parameters, errors, most_launches, most_bytes, error_count, .. } = self.layout;
        // SAFETY: these are the parts of the allocation, and any bytes are valid in them.
        unsafe {
            let usage = std::mem::take(&mut (*(self.address as *mut Header)).usage);
            if usage.has_errors != 0 {
                (errors as *mut u16).write_bytes(0, error_count as usize);
            }
            Contents {
                records: std::slice::from_raw_parts(launches as _, usage.launch_count.min(most_launches) as usize),
                parameters: std::slice::from_raw_parts(parameters as _, most_bytes as usize),
                has_overflowed: usage.launch_count > most_launches || usage.bytes > most_bytes,
            }
        }
    }
}

impl Contents<'_> {
    /// `None` unless the record's buffer lies in the queue.
    pub fn parameters(&self, record: &Record, bytes: usize) -> Option<&[u8]> {
        let start = if bytes == 0 { 0 } else { record.parameters.checked_sub(self.parameters.as_ptr() as Address)? };
        self.parameters.get(start as usize..)?.get(..bytes)
    }
}
