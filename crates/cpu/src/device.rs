//! The [`Device`] trait for the CPU, or for a share of its cores.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use warploom_runtime::{Address, Allocation, Device, DeviceInfo, DeviceKind, Error, LaunchLimits, Limit, MemoryKind};
use warploom_runtime::{MemoryUsage, Module, ModuleSource, Result, Stream, StreamKind};
use warploom_tools::Waited;

use crate::context::Context;
use crate::executor::{Executor, Role, Scope};
use crate::module::CpuModule;
use crate::stream::CpuStream;
use crate::{arch, machine, memory, shortage};

/// The highest that any compute capability has, so that no program is refused.
pub const LIMITS: LaunchLimits = LaunchLimits {
    grid: [i32::MAX as u32, 65_535, 65_535],
    block: [1024, 1024, 64],
    threads_per_block: 1024,
    threads_per_unit: 2048,
    blocks_per_unit: 32,
    registers_per_block: 65_536,
    registers_per_unit: 65_536,
    shared_bytes_per_block: 48 << 10,
    shared_bytes_per_block_opt_in: 227 << 10,
    shared_bytes_per_unit: 228 << 10,
    constant_bytes: 64 << 10,
    parameter_bytes: 32_764,
};

/// Kernels' clocks count nanoseconds.
const CLOCK_KHZ: u32 = 1_000_000;

/// The UUID of the first device. The others follow.
const FIRST_UUID: u128 = u128::from_be_bytes(*b"warploom-cpu\0\0\0\0");

/// What a device's streams need of it.
pub struct Cores {
    pub device: u64,
    pub executor: &'static Executor,
    pub context: Arc<Context>,
    /// The most that work on one command.
    pub threads: u32,
}

pub struct CpuDevice {
    cores: Arc<Cores>,
    info: DeviceInfo,
    default_stream: Arc<CpuStream>,
}

impl CpuDevice {
    pub fn new(executor: &'static Executor, context: Arc<Context>, threads: u32) -> Self {
        static DEVICES: AtomicU64 = AtomicU64::new(0);
        let device = DEVICES.fetch_add(1, Ordering::Relaxed);
        let info = DeviceInfo {
            kind: DeviceKind::Cpu,
            name: arch::processor_name(),
            uuid: (FIRST_UUID + u128::from(context.peers.ordinal)).to_be_bytes(),
            capability: context.settings.capability,
            compute_units: threads,
            clock_khz: CLOCK_KHZ,
            memory_bytes: context.memory.usage().total,
            cache_bytes: machine::cache_bytes(),
            cache_line_bytes: arch::CACHE_LINE_BYTES as u32,
            shares_host_memory: true,
            has_timeout: context.settings.timeout.is_some(),
            limits: LIMITS,
            card: None,
        };
        let cores = Arc::new(Cores { device, executor, context, threads });
        let default_stream = Arc::new(CpuStream::new(cores.clone(), Role::Default, StreamKind::Blocking));
        Self { cores, info, default_stream }
    }

    fn context(&self) -> &Arc<Context> {
        &self.cores.context
    }

    fn drain(&self) {
        self.cores.executor.wait(Scope::Device(self.cores.device));
        self.context().note_wait(Waited::Device(self.cores.device));
        self.context().flush_output();
    }
}

impl Device for CpuDevice {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn is_checked(&self) -> bool {
        self.context().memory.is_checked()
    }

    fn allocate(&self, kind: MemoryKind, size: u64) -> Result<Address> {
        let Context { memory, settings, .. } = &**self.context();
        let is_limited = settings.memory.is_some() && kind != MemoryKind::Pinned;
        memory.allocate(kind, size).inspect_err(|_| {
            if is_limited && size > memory.usage().free {
                shortage::note(size, memory.usage());
            }
        })
    }

    fn free(&self, address: Address) -> Result<()> {
        self.context().memory.free(address)
    }

    fn register_host(&self, address: Address, size: u64) -> Result<Address> {
        self.context().memory.register(address, size).map(|()| address)
    }

    fn unregister_host(&self, address: Address) -> Result<()> {
        self.context().memory.unregister(address)
    }

    fn expect_host_buffer(&self, size: u64) {
        memory::note_buffer(size);
    }

    fn allocation_at(&self, address: Address) -> Option<Allocation> {
        self.context().memory.allocation_at(address)
    }

    fn memory_usage(&self) -> Result<MemoryUsage> {
        Ok(self.context().memory.usage())
    }

    fn set_peer_access(&self, peer: &dyn Device, is_allowed: bool) -> Result<()> {
        let (peers, ordinal) = (&self.context().peers, u128::from_be_bytes(peer.info().uuid).wrapping_sub(FIRST_UUID));
        let ordinal = u32::try_from(ordinal).ok().filter(|&ordinal| ordinal < peers.count());
        let refusal = || Error::Unsupported(format!("access from the CPU to the memory of {}", peer.info().name));
        ordinal.map(|ordinal| peers.set_access(ordinal, is_allowed)).ok_or_else(refusal)
    }

    fn load_module(&self, source: ModuleSource) -> Result<Arc<dyn Module>> {
        Ok(Arc::new(CpuModule::load(self.context(), source)?))
    }

    fn default_stream(&self) -> Arc<dyn Stream> {
        self.default_stream.clone()
    }

    fn create_stream(&self, kind: StreamKind) -> Result<Arc<dyn Stream>> {
        let role = if kind == StreamKind::Blocking { Role::Blocking } else { Role::Independent };
        Ok(Arc::new(CpuStream::new(self.cores.clone(), role, kind)))
    }

    fn synchronize(&self) -> Result<()> {
        self.drain();
        self.context().check_fault()
    }

    fn sticky_fault(&self) -> Option<Error> {
        self.context().check_fault().err()
    }

    fn flush_output(&self) {
        self.context().flush_output();
    }

    fn limit(&self, limit: Limit) -> Result<u64> {
        Ok(self.context().limit(limit))
    }

    fn set_limit(&self, limit: Limit, value: u64) -> Result<()> {
        self.drain();
        self.context().set_limit(limit, value)
    }

    fn reset(&self) -> Result<()> {
        self.drain();
        self.context().reset();
        Ok(())
    }

    fn partition(&self, compute_units: &[u32]) -> Result<Vec<Arc<dyn Device>>> {
        let Cores { executor, ref context, threads, .. } = *self.cores;
        if compute_units.contains(&0) || compute_units.iter().copied().map(u64::from).sum::<u64>() > threads.into() {
            return Err(Error::InvalidValue(format!("{threads} compute units cannot be split as {compute_units:?}")));
        }
        Ok(compute_units.iter().map(|&share| Arc::new(Self::new(executor, context.clone(), share)) as _).collect())
    }
}
