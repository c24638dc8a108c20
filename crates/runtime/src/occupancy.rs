//! How many blocks of a kernel one multiprocessor holds at a time.

use crate::{LaunchLimits, WARP_SIZE};

/// A multiprocessor has this many register files, and a warp lives in one.
const REGISTER_FILES: u64 = 4;
const REGISTER_GRANULE: u64 = 256;
const SHARED_GRANULE: u64 = 128;

/// The GPU on which the rule was measured.
pub const H100: LaunchLimits = LaunchLimits {
    grid: [i32::MAX as u32, 65535, 65535],
    block: [1024, 1024, 64],
    threads_per_block: 1024,
    threads_per_unit: 2048,
    blocks_per_unit: 32,
    registers_per_block: 65536,
    registers_per_unit: 65536,
    shared_bytes_per_block: 49152,
    shared_bytes_per_block_opt_in: 232448,
    shared_bytes_per_unit: 233472,
    constant_bytes: 65536,
    parameter_bytes: 4096,
};

/// What one block needs.
#[derive(Clone, Copy)]
pub struct Demand {
    /// At least one.
    pub threads: u32,
    pub registers_per_thread: u32,
    pub static_shared_bytes: u32,
    pub dynamic_shared_bytes: u64,
    /// The most that the kernel may ask for.
    pub dynamic_shared_limit: u32,
}

/// What a multiprocessor can run out of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Resource {
    Warps,
    Blocks,
    Registers,
    SharedMemory,
}

/// The count, and what keeps it from being higher.
pub fn resident_blocks(limits: &LaunchLimits, demand: Demand) -> (u32, Resource) {
    if demand.threads > limits.threads_per_block {
        return (0, Resource::Warps);
    }
    if demand.dynamic_shared_bytes > demand.dynamic_shared_limit.into() {
        return (0, Resource::SharedMemory);
    }
    let warps = u64::from(demand.threads.div_ceil(WARP_SIZE));
    let warp_registers = u64::from(WARP_SIZE * demand.registers_per_thread.max(1)).next_multiple_of(REGISTER_GRANULE);
    let warps_per_file = u64::from(limits.registers_per_unit) / REGISTER_FILES / warp_registers;
    // The system keeps some shared memory for each block: what a lone block cannot ask for.
    let reserved = u64::from(limits.shared_bytes_per_unit.saturating_sub(limits.shared_bytes_per_block_opt_in));
    let shared = u64::from(demand.static_shared_bytes) + demand.dynamic_shared_bytes + reserved;

    let (blocks, resource) = (u64::from(limits.threads_per_unit / WARP_SIZE) / warps, Resource::Warps)
        .min((limits.blocks_per_unit.into(), Resource::Blocks))
        .min((REGISTER_FILES * warps_per_file / warps, Resource::Registers))
        .min((
            u64::from(limits.shared_bytes_per_unit) / shared.max(1).next_multiple_of(SHARED_GRANULE),
            Resource::SharedMemory,
        ));
    (blocks as u32, resource)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn answers_as_an_h100_does() {
        let rows: Vec<_> = include_str!("../testdata/h100_occupancy.csv").lines().skip(1).collect();
        assert_eq!(rows.len(), 443);
        for row in rows {
            let numbers: Vec<u32> = row.split(',').map(|number| number.parse().unwrap()).collect();
            let [registers_per_thread, threads, static_shared_bytes, dynamic, dynamic_shared_limit, _, expected] =
                numbers[..]
            else {
                panic!("{row}")
            };
            let dynamic_shared_bytes = dynamic.into();
            let demand = Demand {
                threads,
                registers_per_thread,
                static_shared_bytes,
                dynamic_shared_bytes,
                dynamic_shared_limit,
            };
            assert_eq!(resident_blocks(&H100, demand).0, expected, "{row}");
        }
    }
}
