//! Lets the tests pretend that there are GPUs. A release build has none of this.
//!
//! A stand-in is a CPU device that claims to have memory of its own. Its kernels read another `%nsmid` than the CPU's,
//! as a GPU's do, so that a test can make their results differ.

use std::sync::Arc;

use warploom_runtime::{Address, Allocation, Device, DeviceInfo, DeviceKind, Error, Limit, MemoryKind, MemoryUsage};
use warploom_runtime::{Module, ModuleSource, Result, Settings, Stream, StreamKind};

use crate::Devices;

/// Holds how many there are.
const VARIABLE: &str = "WARPLOOM_TEST_GPUS";

pub fn requested(settings: &Settings) -> Option<Result<Devices>> {
    let cpu_devices = std::env::var(VARIABLE).ok()?.parse().ok()?;
    let stand_in = |cpu: Arc<dyn Device>| {
        let info = DeviceInfo { kind: DeviceKind::Gpu, shares_host_memory: false, ..cpu.info().clone() };
        Arc::new(StandIn { cpu, info }) as Arc<dyn Device>
    };
    let cpus = warploom_cpu::devices(&Settings { cpu_devices, ..settings.clone() });
    Some(cpus.map(|cpus| cpus.into_iter().map(stand_in).collect()))
}

struct StandIn {
    cpu: Arc<dyn Device>,
    info: DeviceInfo,
}

macro_rules! passed_on {
    ($(fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty;)*) => {$(
        fn $name(&self, $($argument: $type),*) -> $result {
            self.cpu.$name($($argument),*)
        }
    )*};
}

impl Device for StandIn {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn load_module(&self, source: ModuleSource) -> Result<Arc<dyn Module>> {
        self.cpu.load_module(ModuleSource { ptx: source.ptx.replace("%nsmid", "132").into(), ..source })
    }

    passed_on! {
        fn allocate(kind: MemoryKind, size: u64) -> Result<Address>;
        fn free(address: Address) -> Result<()>;
        fn register_host(address: Address, size: u64) -> Result<Address>;
        fn unregister_host(address: Address) -> Result<()>;
        fn allocation_at(address: Address) -> Option<Allocation>;
        fn memory_usage() -> Result<MemoryUsage>;
        fn default_stream() -> Arc<dyn Stream>;
        fn create_stream(kind: StreamKind) -> Result<Arc<dyn Stream>>;
        fn synchronize() -> Result<()>;
        fn sticky_fault() -> Option<Error>;
        fn limit(limit: Limit) -> Result<u64>;
        fn set_limit(limit: Limit, value: u64) -> Result<()>;
        fn reset() -> Result<()>;
    }
}
