//! The one shared library. It exports every API, and gives them all the devices that the user has chosen.

mod listing;
mod opencl;
#[cfg(debug_assertions)]
mod stand_in;
mod tools;

use std::sync::{Arc, LazyLock};

// Only for what it exports.
use warploom_libraries as _;
use warploom_runtime::settings::DeviceChoice;
use warploom_runtime::{Device, Result, Settings};

type Devices = Vec<Arc<dyn Device>>;

/// Runs when the library is loaded, so before the code of any program that links it.
#[used]
#[unsafe(link_section = ".init_array")]
static ON_LOAD: extern "C" fn() = {
    extern "C" fn install() {
        warploom_cuda::install(devices);
    }
    install
};

/// The devices that the environment names at the first call.
fn devices() -> Result<Devices> {
    static OPENED: LazyLock<Result<Devices>> = LazyLock::new(|| open(&Settings::from_environment()?));
    OPENED.clone()
}

fn open(settings: &Settings) -> Result<Devices> {
    if let Some(devices) = tools::devices(settings) {
        return devices;
    }
    match settings.device {
        DeviceChoice::Cpu => warploom_cpu::devices(settings),
        DeviceChoice::Gpu => gpus(settings),
        // A machine without a GPU has nothing more to list.
        DeviceChoice::All => Ok([gpus(settings).unwrap_or_default(), warploom_cpu::devices(settings)?].concat()),
    }
}

fn gpus(settings: &Settings) -> Result<Devices> {
    #[cfg(debug_assertions)]
    if let Some(stand_ins) = stand_in::requested(settings) {
        return stand_ins;
    }
    warploom_nvidia::devices(settings)
}

// SAFETY: the dynamic loader calls each function in this section once, and this one needs nothing set up.
#[unsafe(link_section = ".init_array")]
#[used]
static AT_LOAD: extern "C" fn() = {
    extern "C" fn at_load() {
        warploom_cpu::watch_forks();
    }
    at_load
};
