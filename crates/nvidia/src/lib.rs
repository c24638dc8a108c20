//! NVIDIA's GPUs as devices, through the documented driver API. No part of the CUDA toolkit is used.

mod command;
mod device;
mod driver;
mod handles;
mod info;
mod library;
mod module;
mod printed;
mod progress;
mod ptx;
mod queue;
mod range;
mod session;
mod stream;
mod timeline;

use std::sync::Arc;

use warploom_runtime::{Device, Error, Result, Settings};

use crate::device::Gpu;
use crate::driver::{Driver, output};
use crate::session::Session;

/// Every GPU that the driver shows. Without one, the error says what is missing.
pub fn devices(settings: &Settings) -> Result<Vec<Arc<dyn Device>>> {
    let driver = Arc::new(Driver::open().map_err(|why| Error::Unavailable(format!("no GPU can be used: {why}")))?);
    let open = |ordinal| -> Result<Arc<dyn Device>> {
        let device = output(|device| driver.cuDeviceGet(device, ordinal))?;
        let info = info::describe(&driver, device, settings.timeout.is_some())?;
        Ok(Arc::new(Gpu::new(info, Session::new(driver.clone(), device, settings.timeout))))
    };
    (0..output(|count| driver.cuDeviceGetCount(count))?).map(open).collect()
}
