//! What an H100 makes of a kernel: its cost, its occupancy and its place on the roofline.

use serde::Serialize;
use warploom_runtime::WARP_SIZE;
use warploom_runtime::occupancy::{self, Demand, H100, Resource};

use super::{Counters, Shape};

pub const SECTOR_BYTES: u32 = 32;
pub const MULTIPROCESSORS: u64 = 132;

/// A multiprocessor issues four instructions in a cycle. A wavefront or a replay takes a whole one.
pub const INSTRUCTION_CYCLES: f64 = 0.25;
/// At a multiprocessor's share of the memory's bandwidth.
pub const SECTOR_CYCLES: f64 = 2.0;

/// The data sheet's peaks, for each second.
const FLOAT_OPERATIONS: f64 = 67e12;
const DOUBLE_OPERATIONS: f64 = 34e12;
const MEMORY_BYTES: f64 = 3.35e12;

/// Roughly the cycles for which the work occupies one multiprocessor, if nothing overlaps and nothing is cached.
/// It serves to rank and to compare, and is no prediction of time.
pub fn cost(counters: &Counters) -> f64 {
    let turns = [
        counters.shared_wavefronts(),
        counters.shared_atomic_requests,
        counters.atomic_collisions,
        counters.constant_replays,
    ];
    let turns: f64 = turns.into_iter().map(|count| count as f64).sum();
    turns + sectors(counters) * SECTOR_CYCLES + local_cost(counters) + counters.instructions as f64 * INSTRUCTION_CYCLES
}

fn sectors(counters: &Counters) -> f64 {
    counters.global_sectors() as f64 + counters.global_atomic_sectors as f64
}

/// A cycle for each sector's worth, since the first cache holds most of it.
pub fn local_cost(counters: &Counters) -> f64 {
    counters.local_bytes as f64 / f64::from(SECTOR_BYTES)
}

/// The share of lanes that took part in the instructions.
pub fn lane_use(counters: &Counters) -> f64 {
    let offered = counters.instructions as f64 * f64::from(WARP_SIZE);
    if offered == 0.0 { 1.0 } else { counters.active_lanes as f64 / offered }
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Occupancy {
    pub threads_per_block: u32,
    pub blocks_per_multiprocessor: u32,
    pub percent: f64,
    /// Absent at 100%.
    pub limited_by: Option<Limit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Limit {
    BlockSize,
    Registers,
    SharedMemory,
}

impl Limit {
    pub fn name(self) -> &'static str {
        match self {
            Limit::BlockSize => "block size",
            Limit::Registers => "registers",
            Limit::SharedMemory => "shared memory",
        }
    }
}

impl Occupancy {
    pub fn of(shape: &Shape) -> Self {
        Self::with_threads(shape, shape.threads())
    }

    pub fn with_threads(shape: &Shape, threads: u32) -> Self {
        let demand = Demand {
            threads,
            registers_per_thread: shape.registers_per_thread,
            static_shared_bytes: shape.static_shared_bytes,
            dynamic_shared_bytes: shape.dynamic_shared_bytes.into(),
            dynamic_shared_limit: H100.shared_bytes_per_block_opt_in,
        };
        let (blocks, resource) = occupancy::resident_blocks(&H100, demand);
        let resident = blocks * threads.next_multiple_of(WARP_SIZE);
        let limit = match resource {
            Resource::Warps | Resource::Blocks => Limit::BlockSize,
            Resource::Registers => Limit::Registers,
            Resource::SharedMemory => Limit::SharedMemory,
        };
        Self {
            threads_per_block: threads,
            blocks_per_multiprocessor: blocks,
            percent: 100.0 * f64::from(resident) / f64::from(H100.threads_per_unit),
            limited_by: (resident < H100.threads_per_unit).then_some(limit),
        }
    }

    /// For each whole number of warps in a block.
    pub fn by_block_size(shape: &Shape) -> Vec<Self> {
        (1..=H100.threads_per_block / WARP_SIZE).map(|warps| Self::with_threads(shape, warps * WARP_SIZE)).collect()
    }
}

#[derive(Debug, Serialize)]
pub struct Roofline {
    pub operations: f64,
    /// In sectors of global memory, as if no cache held any.
    pub bytes: f64,
    /// For the kernel's mix of precisions.
    pub peak_operations: f64,
    pub peak_bytes: f64,
}

impl Roofline {
    pub fn of(counters: &Counters) -> Self {
        let (floats, doubles) = (counters.float_operations as f64, counters.double_operations as f64);
        let seconds = floats / FLOAT_OPERATIONS + doubles / DOUBLE_OPERATIONS;
        Self {
            operations: floats + doubles,
            bytes: sectors(counters) * f64::from(SECTOR_BYTES),
            peak_operations: if doubles == 0.0 { FLOAT_OPERATIONS } else { (floats + doubles) / seconds },
            peak_bytes: MEMORY_BYTES,
        }
    }
}
