//! The separate memories of a context: one for all devices that share the host's, and one for each other device.

use std::mem::MaybeUninit;
use std::ptr;
use std::sync::{Arc, OnceLock};

use opencl_sys::*;
use parking_lot::Mutex;
use warploom_runtime::{self as runtime, Address, Copy3d, Event, MemoryKind, Stream, StreamKind, Submission};

use super::device::Device;
use super::region;
use crate::error::{Result, code_of};

pub struct Space {
    /// Its place among the context's spaces.
    pub index: usize,
    /// Whether this is the host's own memory.
    pub is_host: bool,
    /// Not empty.
    devices: Vec<Arc<dyn runtime::Device>>,
    /// Carries the copies that are no queue's.
    transfers: OnceLock<runtime::Result<Arc<dyn Stream>>>,
}

impl Space {
    /// The spaces of `devices`, in their order.
    pub fn all_of(devices: &[Arc<Device>]) -> Vec<Arc<Self>> {
        let mut spaces: Vec<Self> = Vec::new();
        for device in devices {
            let (backend, is_host) = (device.backend.clone(), device.info().shares_host_memory);
            match spaces.iter().position(|space| space.serves(device)) {
                Some(index) => spaces[index].devices.push(backend),
                None => spaces.push(Self {
                    index: spaces.len(),
                    is_host,
                    devices: vec![backend],
                    transfers: OnceLock::new(),
                }),
            }
        }
        spaces.into_iter().map(Arc::new).collect()
    }

    pub fn serves(&self, device: &Device) -> bool {
        if self.is_host { device.info().shares_host_memory } else { Arc::ptr_eq(&self.devices[0], &device.backend) }
    }

    /// Takes the memory from the first device that has enough left.
    pub fn allocate(&self, kind: MemoryKind, size: u64) -> Result<Block> {
        let on = |device: &Arc<dyn runtime::Device>| {
            Ok(Block { address: device.allocate(kind, size)?, size, owner: Owner::Device(device.clone()) })
        };
        let others = self.devices[1..].iter();
        others.fold(on(&self.devices[0]), |block, device| block.or_else(|_| on(device))).map_err(code_of)
    }

    /// Copies outside any queue, and returns when that is done. A device's space reaches the host's memory and that
    /// of other devices; the host's reaches only its own.
    ///
    /// # Safety
    /// Both boxes are valid memory, and they do not overlap.
    pub unsafe fn copy_now(&self, copy: Copy3d) -> runtime::Result<()> {
        if self.is_host {
            let Copy3d { to, from, extent } = copy;
            for (target, source) in region::rows(to, extent).zip(region::rows(from, extent)) {
                // SAFETY: the caller's promise.
                unsafe { ptr::copy_nonoverlapping(source as *const u8, target as *mut u8, extent[0] as usize) };
            }
            return Ok(());
        }
        let stream = self.transfers.get_or_init(|| self.devices[0].create_stream(StreamKind::Isolated)).clone()?;
        let done = Event::new();
        // SAFETY: the caller's promise, which holds until the wait below has ended.
        unsafe {
            stream.submit(Submission {
                event: Some(done.clone()),
                is_awaited: true,
                ..runtime::Command::Copy(copy).into()
            })
        }?;
        done.wait()
    }
}

/// Memory that is freed with this value.
pub struct Block {
    pub address: Address,
    pub size: u64,
    owner: Owner,
}

enum Owner {
    Device(Arc<dyn runtime::Device>),
    Heap { _pages: Vec<Page> },
}

#[repr(align(4096))]
struct Page {
    _bytes: MaybeUninit<[u8; 4096]>,
}

impl Block {
    /// Host memory that no device knows. It costs nothing until it is touched.
    pub fn on_heap(size: u64) -> Result<Self> {
        let mut pages = Vec::new();
        pages.try_reserve_exact((size as usize).div_ceil(size_of::<Page>())).map_err(|_| CL_OUT_OF_HOST_MEMORY)?;
        Ok(Self { address: pages.as_mut_ptr() as Address, size, owner: Owner::Heap { _pages: pages } })
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        if let Owner::Device(device) = &self.owner {
            // This fails only after a fault or a reset of the device, which has lost the block already.
            let _ = device.free(self.address);
        }
    }
}

/// A block that is made when it is first needed.
#[derive(Default)]
pub struct LazyBlock(Mutex<Option<Block>>);

impl LazyBlock {
    pub fn address(&self, make: impl FnOnce() -> Result<Block>) -> Result<Address> {
        match &mut *self.0.lock() {
            Some(block) => Ok(block.address),
            absent => Ok(absent.insert(make()?).address),
        }
    }
}
