//! The trait that the CPU and a GPU's driver implement.

use std::sync::Arc;

use crate::{Address, Allocation, DeviceInfo, Error, MemoryKind, MemoryUsage, Module, ModuleSource, Result};
use crate::{Stream, StreamKind};

/// A limit that the program can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// Per thread.
    StackBytes,
    /// For `malloc` in kernels.
    HeapBytes,
    PrintfBufferBytes,
}

pub trait Device: Send + Sync {
    fn info(&self) -> &DeviceInfo;

    /// Whether a tool looks for faults in this device's kernels, and so wants them unoptimised.
    fn is_checked(&self) -> bool {
        false
    }

    /// Allocates `Device`, `Managed` or `Pinned` memory. `size` is not zero.
    fn allocate(&self, kind: MemoryKind, size: u64) -> Result<Address>;

    /// Frees at once: the caller first waits for the commands that use the memory.
    fn free(&self, address: Address) -> Result<()>;

    /// Lets kernels use the program's own memory, and gives the address by which they do.
    fn register_host(&self, address: Address, size: u64) -> Result<Address>;

    fn unregister_host(&self, address: Address) -> Result<()>;

    /// Says that kernels may be given a buffer of this size in host memory that is not registered. Code for small
    /// buffers may not suit it.
    fn expect_host_buffer(&self, _size: u64) {}

    /// Passes on a `cudaMemoryAdvise` about managed memory and `processor`, where `None` is the host.
    fn advise(&self, _address: Address, _size: u64, _advice: u32, _processor: Option<&DeviceInfo>) -> Result<()> {
        Ok(())
    }

    /// The allocation of this device that holds the byte at `address`.
    fn allocation_at(&self, address: Address) -> Option<Allocation>;

    fn memory_usage(&self) -> Result<MemoryUsage>;

    /// Whether this device's kernels can be given the use of another device's memory.
    fn can_access(&self, peer: &dyn Device) -> bool {
        self.info().shares_host_memory && peer.info().shares_host_memory
    }

    /// Lets later kernels use the memory of a peer that this device [can access](Self::can_access), or no longer.
    /// Those in [`StreamKind::Isolated`] streams of a device that shares host memory always may.
    fn set_peer_access(&self, peer: &dyn Device, _is_allowed: bool) -> Result<()> {
        Err(Error::Unsupported(format!("access from {} to the memory of {}", self.info().name, peer.info().name)))
    }

    fn load_module(&self, source: ModuleSource) -> Result<Arc<dyn Module>>;

    /// CUDA's legacy default stream. Its commands wait for all earlier ones in [`StreamKind::Blocking`] streams,
    /// and later commands in those streams wait for it.
    fn default_stream(&self) -> Arc<dyn Stream>;

    /// Commands still run after the stream is dropped.
    fn create_stream(&self, kind: StreamKind) -> Result<Arc<dyn Stream>>;

    /// Waits for all that was submitted to the device's streams, then gives the sticky fault, if any.
    fn synchronize(&self) -> Result<()>;

    /// The first fault of a kernel in a stream that is not [`StreamKind::Isolated`]. From then until
    /// [`reset`](Self::reset), such streams skip their commands and fail with it. Asking is cheap.
    fn sticky_fault(&self) -> Option<Error>;

    /// Writes what kernels have printed so far. Synchronising a stream or the device does so too.
    fn flush_output(&self) {}

    fn limit(&self, limit: Limit) -> Result<u64>;

    fn set_limit(&self, limit: Limit, value: u64) -> Result<()>;

    /// Waits for all streams, frees all allocations, restores the limits and clears the sticky fault.
    /// The caller drops its modules and streams first, and loads or creates them anew.
    fn reset(&self) -> Result<()>;

    /// Makes one sub-device for each count of compute units. They share this device's memory and modules.
    fn partition(&self, _compute_units: &[u32]) -> Result<Vec<Arc<dyn Device>>> {
        Err(Error::Unsupported(format!("partitioning {}", self.info().name)))
    }
}
