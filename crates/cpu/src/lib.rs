//! The CPU as a [`Device`].
//!
//! `stream` turns each command into a task for the `executor`, which is also the thread pool. `launch` chooses between
//! the interpreter and compiled `code`, and runs either under `trap`, on `memory` that is laid out so that stray
//! accesses fault.

mod arch;
mod code;
mod context;
mod device;
mod executor;
mod fork;
mod kernel;
mod launch;
mod machine;
mod mapping;
mod memory;
mod module;
mod peers;
mod share;
mod shortage;
mod stream;
mod thread;
mod transfer;
mod trap;

pub use fork::watch_forks;
use std::sync::Arc;

use warploom_runtime::{Device, Result, Settings};
use warploom_tools::Tool;

use context::Context;
use device::CpuDevice;
use executor::Executor;
use memory::Memory;
use peers::Peers;

/// The CPU as [`Settings::cpu_devices`] devices, each with its own memory and a share of the cores.
/// No thread starts and no memory is reserved before they are used.
pub fn devices(settings: &Settings) -> Result<Vec<Arc<dyn Device>>> {
    devices_under(settings, None)
}

/// Like [`devices`], with a tool that learns all that they do.
pub fn devices_under(settings: &Settings, tool: Option<Arc<dyn Tool>>) -> Result<Vec<Arc<dyn Device>>> {
    let cores = settings.threads.unwrap_or_else(share::of_process);
    let executor = Executor::new(cores);
    let host_bytes = machine::memory_bytes();
    let count = settings.cpu_devices;
    let device_bytes = settings.memory.unwrap_or(host_bytes / u64::from(count));
    let memories: Arc<[_]> =
        (0..count).map(|_| Arc::new(Memory::new(tool.clone(), device_bytes, host_bytes))).collect();
    let device = |index| {
        let context = Arc::new(Context::new(settings.clone(), tool.clone(), Peers::new(index, memories.clone())));
        Arc::new(CpuDevice::new(executor, context, share::of_device(cores, index, count))) as Arc<dyn Device>
    };
    Ok((0..count).map(device).collect())
}
