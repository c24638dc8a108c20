//! The two devices as one.

use std::sync::{Arc, Weak};

use parking_lot::{Mutex, RwLock};
use warploom_report::diff::{Options, Record};
use warploom_runtime::{Address, Allocation, AllocationTable, Device, DeviceInfo, Error, Limit, MemoryKind};
use warploom_runtime::{MemoryUsage, Module, ModuleSource, Result, Stream, StreamKind};

use crate::module::{Code, PairedModule};
use crate::stream::PairedStream;
use crate::trial::History;

pub type Sink = Box<dyn Fn(Record) + Send + Sync>;

pub struct PairedDevice(Arc<Pair>);

/// What the device shares with its streams.
pub struct Pair {
    cpu: Arc<dyn Device>,
    pub gpu: Arc<dyn Device>,
    /// Takes the CPU's launches.
    pub rehearsals: Arc<dyn Stream>,
    pub options: Options,
    pub sink: Sink,
    /// Held while a command runs, and while memory is freed.
    pub turn: Mutex<History>,
    /// Each host function that has not ended holds a clone.
    pub host_calls: Arc<()>,
    book: RwLock<Book>,
    modules: Mutex<Vec<Weak<Code>>>,
}

/// The program's allocations, with the kinds that it asked for.
#[derive(Default)]
struct Book {
    table: AllocationTable,
    /// Managed memory would be granted far beyond what the GPU has.
    device_bytes: u64,
}

impl Pair {
    pub fn allocations(&self) -> Vec<Allocation> {
        self.book.read().table.iter().collect()
    }

    pub fn modules(&self) -> Vec<Arc<Code>> {
        let mut modules = self.modules.lock();
        modules.retain(|code| code.strong_count() > 0);
        modules.iter().filter_map(Weak::upgrade).collect()
    }
}

impl PairedDevice {
    pub fn new(cpu: Arc<dyn Device>, gpu: Arc<dyn Device>, options: Options, sink: Sink) -> Result<Self> {
        let rehearsals = cpu.create_stream(StreamKind::Isolated)?;
        let (turn, host_calls, book, modules) = Default::default();
        Ok(Self(Arc::new(Pair { cpu, gpu, rehearsals, options, sink, turn, host_calls, book, modules })))
    }

    fn note(&self, allocation: Allocation) {
        self.0.cpu.expect_host_buffer(allocation.size);
        let book = &mut *self.0.book.write();
        book.table.insert(allocation);
        book.device_bytes += device_bytes(allocation.kind, allocation.size);
    }

    /// Lets go of the allocation at `address` through `release`, between two commands.
    fn forget(&self, address: Address, release: impl FnOnce(&dyn Device) -> Result<()>) -> Result<()> {
        let _turn = self.0.turn.lock();
        // No other thread may be given the address, and note it, in between.
        let book = &mut *self.0.book.write();
        release(&*self.0.gpu)?;
        book.device_bytes -= book.table.remove(address, |_| true).map_or(0, |it| device_bytes(it.kind, it.size));
        Ok(())
    }
}

fn device_bytes(kind: MemoryKind, size: u64) -> u64 {
    if kind == MemoryKind::Device { size } else { 0 }
}

impl Device for PairedDevice {
    fn info(&self) -> &DeviceInfo {
        self.0.gpu.info()
    }

    fn allocate(&self, kind: MemoryKind, size: u64) -> Result<Address> {
        if device_bytes(kind, size) > self.memory_usage()?.free {
            return Err(Error::OutOfMemory);
        }
        let address = self.0.gpu.allocate(if kind == MemoryKind::Device { MemoryKind::Managed } else { kind }, size)?;
        self.note(Allocation { address, size, kind });
        Ok(address)
    }

    fn free(&self, address: Address) -> Result<()> {
        self.forget(address, |gpu| gpu.free(address))
    }

    fn register_host(&self, address: Address, size: u64) -> Result<Address> {
        let registered = self.0.gpu.register_host(address, size)?;
        self.note(Allocation { address, size, kind: MemoryKind::Registered });
        Ok(registered)
    }

    fn unregister_host(&self, address: Address) -> Result<()> {
        self.forget(address, |gpu| gpu.unregister_host(address))
    }

    fn allocation_at(&self, address: Address) -> Option<Allocation> {
        let own = self.0.book.read().table.containing(address);
        own.or_else(|| self.0.gpu.allocation_at(address))
    }

    fn memory_usage(&self) -> Result<MemoryUsage> {
        let total = self.info().memory_bytes;
        Ok(MemoryUsage { free: total.saturating_sub(self.0.book.read().device_bytes), total })
    }

    fn load_module(&self, source: ModuleSource) -> Result<Arc<dyn Module>> {
        let code = Arc::new(Code::load(&*self.0.cpu, &*self.0.gpu, source)?);
        self.0.modules.lock().push(Arc::downgrade(&code));
        Ok(Arc::new(PairedModule::new(code)))
    }

    fn default_stream(&self) -> Arc<dyn Stream> {
        let (order, worker) = (self.0.cpu.default_stream(), self.0.gpu.default_stream());
        Arc::new(PairedStream { pair: self.0.clone(), order, worker, kind: StreamKind::Blocking })
    }

    fn create_stream(&self, kind: StreamKind) -> Result<Arc<dyn Stream>> {
        let (order, worker) = (self.0.cpu.create_stream(kind)?, self.0.gpu.create_stream(kind)?);
        Ok(Arc::new(PairedStream { pair: self.0.clone(), order, worker, kind }))
    }

    fn synchronize(&self) -> Result<()> {
        self.0.cpu.synchronize()?;
        self.sticky_fault().map_or(Ok(()), Err)
    }

    fn sticky_fault(&self) -> Option<Error> {
        self.0.gpu.sticky_fault()
    }

    fn limit(&self, limit: Limit) -> Result<u64> {
        self.0.gpu.limit(limit)
    }

    fn set_limit(&self, limit: Limit, value: u64) -> Result<()> {
        // The GPU decides what the program may have.
        let _ = self.0.cpu.set_limit(limit, value);
        self.0.gpu.set_limit(limit, value)
    }

    fn reset(&self) -> Result<()> {
        self.0.cpu.reset()?;
        *self.0.book.write() = Book::default();
        self.0.modules.lock().clear();
        self.0.gpu.reset()
    }
}
