//! Contexts, and the memory that their devices share.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::Arc;

use opencl_sys::*;
use parking_lot::Mutex;
use warploom_runtime::{self as runtime, ALLOCATION_ALIGNMENT, Address, MemoryKind};

use super::destructors::Destructors;
use super::device::Device;
use super::handle::{Handle, object};
use crate::error::{Result, code_of, require};

/// The program's callback for error messages.
pub type Listener = Box<dyn Fn(&str) + Send + Sync>;

pub struct Context {
    handle: Handle<Context>,
    /// Not empty, and without repeats.
    pub devices: Vec<Arc<Device>>,
    pub properties: Vec<cl_context_properties>,
    listener: Option<Listener>,
    /// Shared virtual memory, by the address that the program has.
    shared: Mutex<BTreeMap<Address, Block>>,
    pub destructors: Destructors,
}
object!(Context, CL_INVALID_CONTEXT);

/// Memory that the host and all devices of a context reach at one address.
pub struct Block {
    owner: Arc<dyn runtime::Device>,
    pub address: Address,
    size: u64,
}

impl Drop for Block {
    fn drop(&mut self) {
        // This fails only after a reset of the device, which has freed the block already.
        let _ = self.owner.free(self.address);
    }
}

impl Context {
    pub fn new(
        devices: Vec<Arc<Device>>,
        properties: Vec<cl_context_properties>,
        listener: Option<Listener>,
    ) -> Arc<Self> {
        let (handle, shared, destructors) = Default::default();
        Arc::new(Self { handle, devices, properties, listener, shared, destructors })
    }

    /// Checks that two objects belong together.
    pub fn require_same(self: &Arc<Self>, other: &Arc<Self>) -> Result {
        require(Arc::ptr_eq(self, other), CL_INVALID_CONTEXT)
    }

    /// Tells the user of a failure that the program may never look for.
    pub fn complain(&self, message: impl Display) {
        runtime::report(&message);
        self.notify(message);
    }

    /// Tells only the program's own callback.
    pub fn notify(&self, message: impl Display) {
        if let Some(listener) = &self.listener {
            listener(&message.to_string());
        }
    }

    /// Tells the user what a device has refused and why, and gives the code for the program.
    pub fn refuse(&self, what: impl Display, error: runtime::Error) -> cl_int {
        self.complain(format_args!("{what}: {error}"));
        code_of(error)
    }

    /// Whether kernels can use the program's own memory in place.
    pub fn shares_host_memory(&self) -> bool {
        self.separate_device().is_none()
    }

    /// Tells the devices that kernels may use up to `size` bytes of the program's own memory as one array.
    pub fn expect_host_buffer(&self, size: u64) {
        self.devices.iter().for_each(|device| device.backend.expect_host_buffer(size));
    }

    fn separate_device(&self) -> Option<&Arc<Device>> {
        self.devices.iter().find(|device| !device.info().shares_host_memory)
    }

    pub fn max_allocation(&self) -> u64 {
        self.devices.iter().map(|device| device.max_allocation()).max().unwrap_or(0)
    }

    pub fn allocate(&self, size: u64) -> Result<Block> {
        let (device, kind) = match self.separate_device() {
            Some(device) => (device, MemoryKind::Managed),
            None => (&self.devices[0], MemoryKind::Device),
        };
        let address = device.backend.allocate(kind, size).map_err(code_of)?;
        Ok(Block { owner: device.backend.clone(), address, size })
    }

    /// `alignment` is a power of two.
    pub fn allocate_shared(&self, size: u64, alignment: u64) -> Result<Address> {
        let block = self.allocate(size + alignment.saturating_sub(ALLOCATION_ALIGNMENT))?;
        let address = block.address.next_multiple_of(alignment);
        self.shared.lock().insert(address, block);
        Ok(address)
    }

    pub fn free_shared(&self, address: Address) {
        self.shared.lock().remove(&address);
    }

    /// The bytes from `address` to the end of its shared allocation, if it lies in one.
    pub fn shared_bytes_from(&self, address: Address) -> Option<u64> {
        let shared = self.shared.lock();
        let (_, block) = shared.range(..=address).next_back()?;
        (block.address + block.size).checked_sub(address).filter(|&rest| rest > 0)
    }
}
