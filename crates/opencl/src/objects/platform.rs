//! The one platform.

use std::sync::{Arc, OnceLock};

use opencl_sys::*;
use warploom_runtime::{self as runtime, DeviceKind};

use super::device::Device;
use super::handle::{Handle, object};

/// Gives the devices that the user has chosen.
pub type DeviceSource = fn() -> runtime::Result<Vec<Arc<dyn runtime::Device>>>;

static PLATFORM: OnceLock<Arc<Platform>> = OnceLock::new();

pub struct Platform {
    handle: Handle<Platform>,
    source: DeviceSource,
    devices: OnceLock<Vec<Arc<Device>>>,
}
object!(Platform, CL_INVALID_PLATFORM);

impl Platform {
    pub fn install(source: DeviceSource) {
        PLATFORM.get_or_init(|| Arc::new(Self { handle: Handle::default(), source, devices: OnceLock::new() }));
    }

    pub fn get() -> &'static Arc<Self> {
        PLATFORM.get().expect("the platform is installed before an entry point is given out")
    }

    /// The root devices. They are opened at the first call.
    pub fn devices(&self) -> &[Arc<Device>] {
        self.devices.get_or_init(|| {
            let backends = (self.source)().inspect_err(|error| runtime::report(error)).unwrap_or_default();
            let has_gpu = backends.iter().any(|backend| backend.info().kind == DeviceKind::Gpu);
            let type_of = |backend: &dyn runtime::Device| match backend.info().kind {
                DeviceKind::Gpu => CL_DEVICE_TYPE_GPU,
                DeviceKind::Cpu if has_gpu => CL_DEVICE_TYPE_CPU,
                // Many programs ask for a GPU and stop without one.
                DeviceKind::Cpu => CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU,
            };
            backends.into_iter().map(|backend| Device::root(type_of(&*backend), backend)).collect()
        })
    }
}
