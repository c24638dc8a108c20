//! The devices as CUDA numbers them, and what CUDA remembers about each.

use std::cell::Cell;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};
use warploom_runtime::{Address, Device, report};

use crate::device_launches::Queue;
use crate::driver_contexts::note_use_of_device;
use crate::entry::LAST_ERROR;
use crate::error::*;
use crate::handles::Handle;
use crate::ipc::{Export, Import};
use crate::pool::Pool;
use crate::streams::AttributeValue;

/// Opens the devices that the user has chosen.
pub type DeviceSource = fn() -> warploom_runtime::Result<Vec<Arc<dyn Device>>>;

static SOURCE: OnceLock<DeviceSource> = OnceLock::new();
static ALL: OnceLock<Option<Vec<Context>>> = OnceLock::new();

thread_local! {
    static CURRENT: Cell<i32> = const { Cell::new(0) };
    static IN_HOST_FUNCTION: Cell<bool> = const { Cell::new(false) };
}

/// Names where the devices come from. They are opened by the first call that needs one.
pub fn install(source: DeviceSource) {
    SOURCE.get_or_init(|| source);
}

/// Runs the program's code from a stream. Its calls to a device would wait for that stream, so they are refused.
pub fn as_host_function(function: impl FnOnce()) {
    // The thread may be one of the program's own, lent while it waits.
    let (was_inside, device, last_error) =
        (IN_HOST_FUNCTION.replace(true), CURRENT.get(), LAST_ERROR.replace(cudaSuccess));
    function();
    IN_HOST_FUNCTION.set(was_inside);
    CURRENT.set(device);
    LAST_ERROR.set(last_error);
}

pub fn refuse_host_function() -> Result {
    if IN_HOST_FUNCTION.get() { Err(cudaErrorNotPermitted) } else { Ok(()) }
}

pub struct Context {
    pub ordinal: i32,
    pub device: Arc<dyn Device>,
    pub pool_handle: Handle,
    /// The driver API's name for it.
    pub primary_handle: Handle,
    pub state: Mutex<State>,
}

/// All that a reset forgets.
#[derive(Default)]
pub struct State {
    pub flags: u32,
    pub cache_config: u32,
    /// The limits that the program has set and the device has no use for, by `cudaLimit`.
    pub limits: FxHashMap<u32, u64>,
    pub enabled_peers: FxHashSet<i32>,
    /// The flags that each live allocation was made with, by its address.
    pub allocations: FxHashMap<Address, u32>,
    /// The default pool is among them once it has been used.
    pub pools: FxHashMap<Handle, Pool>,
    /// In place of the default pool.
    pub chosen_pool: Option<Handle>,
    /// By address.
    pub exports: FxHashMap<Address, Export>,
    pub imports: FxHashMap<Address, Import>,
    /// Those that the program has set, by the stream's id and by `cudaStreamAttrID`.
    pub stream_attributes: FxHashMap<Handle, FxHashMap<u32, AttributeValue>>,
    pub most_graph_bytes: u64,
    /// The numbers that the program has asked for, which tell allocations at one address apart.
    pub buffer_ids: FxHashMap<Address, Handle>,
    /// Locked while kernels that launch kernels run.
    pub launch_queue: Arc<Mutex<Option<Queue>>>,
}

impl Context {
    pub fn all() -> Result<&'static [Self]> {
        let all = ALL.get_or_init(|| {
            let devices = SOURCE.get()?().inspect_err(|error| report(error)).ok()?;
            Some((0..).zip(devices).map(|(ordinal, device)| Context::new(ordinal, device)).collect())
        });
        all.as_deref().ok_or(cudaErrorNoDevice)
    }

    pub fn are_opened() -> bool {
        ALL.get().is_some_and(Option::is_some)
    }

    fn new(ordinal: i32, device: Arc<dyn Device>) -> Self {
        Self {
            ordinal,
            device,
            pool_handle: Handle::unique(),
            primary_handle: Handle::unique(),
            state: Mutex::default(),
        }
    }

    pub fn numbered(ordinal: i32) -> Result<&'static Self> {
        let all = Self::all()?;
        usize::try_from(ordinal).ok().and_then(|index| all.get(index)).ok_or(cudaErrorInvalidDevice)
    }

    /// The calling thread's device, even after a fault.
    pub fn selected() -> Result<&'static Self> {
        note_use_of_device();
        Self::numbered(CURRENT.get())
    }

    /// The calling thread's device, or its sticky error.
    pub fn current() -> Result<&'static Self> {
        Self::selected()?.healthy()
    }

    pub fn healthy(&self) -> Result<&Self> {
        refuse_host_function()?;
        self.device.sticky_fault().map_or(Ok(self), |fault| Err(fault.into()))
    }

    pub fn select(&self) {
        note_use_of_device();
        CURRENT.set(self.ordinal);
    }
}
