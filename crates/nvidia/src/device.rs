//! A GPU as a [`Device`].

use std::sync::Arc;

use parking_lot::RwLock;
use warploom_runtime::{
    Address, Allocation, Device, DeviceInfo, DeviceKind, Error, Limit, MemoryKind, MemoryUsage, Result,
};
use warploom_runtime::{Module, ModuleSource, Stream, StreamKind};

use crate::driver::{Driver, as_hint, output};
use crate::handles::StreamHandle;
use crate::module::GpuModule;
use crate::progress::Progress;
use crate::queue::Queue;
use crate::session::{PORTABLE_AND_MAPPED, Session, limit_number};
use crate::stream::GpuStream;

const ATTACH_GLOBAL: u32 = 1;

pub struct Gpu {
    info: DeviceInfo,
    /// Replaced by a reset.
    default_stream: RwLock<Arc<GpuStream>>,
}

impl Gpu {
    pub fn new(info: DeviceInfo, session: Session) -> Self {
        let default_stream = RwLock::new(Arc::new(GpuStream::legacy(Progress::new(session), info.limits.clone())));
        Self { info, default_stream }
    }

    fn progress(&self) -> Arc<Progress> {
        self.default_stream.read().progress.clone()
    }

    fn session(&self) -> Arc<Session> {
        self.default_stream.read().progress.session.clone()
    }
}

impl Device for Gpu {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn allocate(&self, kind: MemoryKind, size: u64) -> Result<Address> {
        let session = self.session();
        let address = output(|address| match kind {
            MemoryKind::Device => session.cuMemAlloc_v2(address, size),
            MemoryKind::Managed => session.cuMemAllocManaged(address, size, ATTACH_GLOBAL),
            MemoryKind::Pinned => session.cuMemHostAlloc(address, size, PORTABLE_AND_MAPPED),
            MemoryKind::Registered | MemoryKind::Variable => {
                Err(Error::Unsupported(format!("allocating {kind:?} memory")))
            }
        })?;
        session.allocations.write().insert(Allocation { address, size, kind });
        Ok(address)
    }

    fn free(&self, address: Address) -> Result<()> {
        let session = self.session();
        let is_allocated = |kind| !matches!(kind, MemoryKind::Registered | MemoryKind::Variable);
        let freed = session.allocations.write().remove(address, is_allocated).ok_or(Error::NotAllocated(address))?;
        // SAFETY: the driver allocated the address, and the caller has waited for the commands that use it.
        unsafe {
            if freed.kind == MemoryKind::Pinned {
                session.cuMemFreeHost(address)
            } else {
                session.cuMemFree_v2(address)
            }
        }
    }

    fn register_host(&self, address: Address, size: u64) -> Result<Address> {
        let session = self.session();
        if session.allocations.read().overlapping(address, size).is_some() {
            return Err(Error::AlreadyRegistered(address));
        }
        session.cuMemHostRegister_v2(address, size, PORTABLE_AND_MAPPED)?;
        session.allocations.write().insert(Allocation { address, size, kind: MemoryKind::Registered });
        Ok(address)
    }

    fn unregister_host(&self, address: Address) -> Result<()> {
        let session = self.session();
        let registered = session.allocations.write().remove(address, |kind| kind == MemoryKind::Registered);
        session.cuMemHostUnregister(registered.ok_or(Error::NotRegistered(address))?.address)
    }

    fn advise(&self, address: Address, size: u64, advice: u32, processor: Option<&DeviceInfo>) -> Result<()> {
        let session = self.session();
        as_hint(session.cuMemAdvise(address, size, advice, session.driver()?.number_of(processor)?))
    }

    fn allocation_at(&self, address: Address) -> Option<Allocation> {
        self.session().allocations.read().containing(address)
    }

    fn memory_usage(&self) -> Result<MemoryUsage> {
        let mut usage = MemoryUsage { free: 0, total: 0 };
        self.session().cuMemGetInfo_v2(&mut usage.free, &mut usage.total).map(|()| usage)
    }

    fn can_access(&self, peer: &dyn Device) -> bool {
        let session = self.session();
        let ask = |driver: Arc<Driver>| {
            output(|can| driver.cuDeviceCanAccessPeer(can, session.device, driver.number_of(Some(peer.info()))?))
        };
        peer.info().kind == DeviceKind::Gpu && session.driver().and_then(ask) == Ok(1)
    }

    fn set_peer_access(&self, peer: &dyn Device, is_allowed: bool) -> Result<()> {
        let session = self.session();
        let peer = session.driver()?.number_of(Some(peer.info()))?;
        let context = output(|context| session.driver()?.cuDevicePrimaryCtxRetain(context, peer))?;
        if is_allowed { session.cuCtxEnablePeerAccess(context, 0) } else { session.cuCtxDisablePeerAccess(context) }
    }

    fn load_module(&self, source: ModuleSource) -> Result<Arc<dyn Module>> {
        Ok(Arc::new(GpuModule::load(self.session(), &source, self.info.capability)?))
    }

    fn default_stream(&self) -> Arc<dyn Stream> {
        self.default_stream.read().clone()
    }

    fn create_stream(&self, kind: StreamKind) -> Result<Arc<dyn Stream>> {
        let (progress, limits) = (self.progress(), self.info.limits.clone());
        if kind == StreamKind::Isolated {
            return Ok(Arc::new(Queue::create(progress, &limits)?));
        }
        let handle = StreamHandle::create(progress.session.clone(), kind == StreamKind::Blocking)?;
        Ok(Arc::new(GpuStream { progress, limits, handle }))
    }

    fn synchronize(&self) -> Result<()> {
        let progress = self.progress();
        let outcome = progress.session.cuCtxSynchronize().inspect(|()| progress.session.note_idle());
        progress.retire_all();
        outcome
    }

    fn sticky_fault(&self) -> Option<Error> {
        self.default_stream.read().progress.session.fault()
    }

    fn limit(&self, limit: Limit) -> Result<u64> {
        output(|value| self.session().cuCtxGetLimit(value, limit_number(limit)))
    }

    fn set_limit(&self, limit: Limit, value: u64) -> Result<()> {
        self.session().cuCtxSetLimit(limit_number(limit), value)
    }

    fn reset(&self) -> Result<()> {
        // A fault is one of the things that a reset clears.
        let _ = self.synchronize();
        let next = GpuStream::legacy(Progress::new(self.session().close()?), self.info.limits.clone());
        *self.default_stream.write() = Arc::new(next);
        Ok(())
    }
}
