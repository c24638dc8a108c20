//! What a device says about itself.

use std::fmt;

pub const WARP_SIZE: u32 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeviceKind {
    Cpu,
    Gpu,
}

/// CUDA's compute capability.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Capability {
    pub major: u32,
    pub minor: u32,
}

impl fmt::Display for Capability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

#[derive(Clone, Debug)]
pub struct DeviceInfo {
    pub kind: DeviceKind,
    pub name: String,
    pub uuid: [u8; 16],
    pub capability: Capability,
    /// Cores of a CPU, multiprocessors of a GPU.
    pub compute_units: u32,
    pub clock_khz: u32,
    pub memory_bytes: u64,
    pub cache_bytes: u64,
    pub cache_line_bytes: u32,
    /// Kernels can use any host address, and the host can use any device address.
    pub shares_host_memory: bool,
    /// A kernel that runs too long is ended.
    pub has_timeout: bool,
    pub limits: LaunchLimits,
    pub card: Option<Card>,
}

/// What only a GPU has.
#[derive(Clone, Copy, Debug)]
pub struct Card {
    pub memory_clock_khz: u32,
    pub memory_bus_bits: u32,
    pub corrects_errors: bool,
    pub pci_domain: u32,
    pub pci_bus: u32,
    pub pci_device: u32,
}

/// What one launch, and one compute unit, can hold.
#[derive(Clone, Debug)]
pub struct LaunchLimits {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub threads_per_block: u32,
    pub threads_per_unit: u32,
    pub blocks_per_unit: u32,
    pub registers_per_block: u32,
    pub registers_per_unit: u32,
    /// For a kernel that has not asked for more.
    pub shared_bytes_per_block: u32,
    /// The most that a kernel can ask for.
    pub shared_bytes_per_block_opt_in: u32,
    pub shared_bytes_per_unit: u32,
    pub constant_bytes: u32,
    pub parameter_bytes: u32,
}
