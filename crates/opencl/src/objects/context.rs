//! Contexts, and the memory that their devices share.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use opencl_sys::*;
use parking_lot::Mutex;
use warploom_runtime::{self as runtime, ALLOCATION_ALIGNMENT, Address, MemoryKind, Stage};

use super::destructors::Destructors;
use super::device::Device;
use super::handle::{Handle, object};
use super::space::{Block, Space};
use crate::error::{Result, code_of, require};
use crate::opengl::ShareGroup;

/// The program's callback for error messages.
pub type Listener = Box<dyn Fn(&str) + Send + Sync>;

pub struct Context {
    handle: Handle<Context>,
    /// Not empty, and without repeats.
    pub devices: Vec<Arc<Device>>,
    pub spaces: Vec<Arc<Space>>,
    pub properties: Vec<cl_context_properties>,
    pub opengl: Option<ShareGroup>,
    listener: Option<Listener>,
    open_user_events: Arc<AtomicUsize>,
    /// Shared virtual memory, by the address that the program has.
    shared: Mutex<BTreeMap<Address, Block>>,
    pub destructors: Destructors,
}
object!(Context, CL_INVALID_CONTEXT);

impl Context {
    pub fn new(
        devices: Vec<Arc<Device>>,
        properties: Vec<cl_context_properties>,
        opengl: Option<ShareGroup>,
        listener: Option<Listener>,
    ) -> Arc<Self> {
        let (handle, open_user_events, shared, destructors) = Default::default();
        let spaces = Space::all_of(&devices);
        Arc::new(Self { handle, devices, spaces, properties, opengl, listener, open_user_events, shared, destructors })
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

    /// An event that the program will end.
    pub fn open_user_event(&self) -> runtime::Event {
        let (event, open) = (runtime::Event::new(), self.open_user_events.clone());
        open.fetch_add(1, Ordering::AcqRel);
        event.when(Stage::Ended, move |_| _ = open.fetch_sub(1, Ordering::AcqRel));
        event
    }

    pub fn has_open_user_event(&self) -> bool {
        self.open_user_events.load(Ordering::Acquire) > 0
    }

    /// `device` is one of the context's.
    pub fn space_of(&self, device: &Device) -> &Arc<Space> {
        self.spaces.iter().find(|space| space.serves(device)).expect("each device has a space")
    }

    pub fn host_space(&self) -> Option<&Space> {
        self.spaces.iter().find(|space| space.is_host).map(Arc::as_ref)
    }

    /// Whether the kernels of every device can use the program's own memory in place.
    pub fn shares_host_memory(&self) -> bool {
        self.spaces.iter().all(|space| space.is_host)
    }

    /// Tells the devices that kernels may use up to `size` bytes of the program's own memory as one array.
    pub fn expect_host_buffer(&self, size: u64) {
        self.devices.iter().for_each(|device| device.backend.expect_host_buffer(size));
    }

    pub fn max_allocation(&self) -> u64 {
        self.devices.iter().map(|device| device.max_allocation()).max().unwrap_or(0)
    }

    /// Memory that the host and all devices reach at one address.
    pub fn allocate_for_all(&self, size: u64) -> Result<Block> {
        let Some(separate) = self.spaces.iter().find(|space| !space.is_host) else {
            return self.spaces[0].allocate(MemoryKind::Device, size);
        };
        self.expect_host_buffer(size);
        separate.allocate(MemoryKind::Managed, size)
    }

    /// `alignment` is a power of two.
    pub fn allocate_shared(&self, size: u64, alignment: u64) -> Result<Address> {
        let block = self.allocate_for_all(size + alignment.saturating_sub(ALLOCATION_ALIGNMENT))?;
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
