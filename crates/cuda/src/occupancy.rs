//! How many blocks of a kernel one multiprocessor holds at a time.

use warploom_runtime::{LaunchLimits, WARP_SIZE};

/// A multiprocessor has this many register files, and a warp lives in one.
const REGISTER_FILES: u64 = 4;
const REGISTER_GRANULE: u64 = 256;
const SHARED_GRANULE: u64 = 128;

/// What one block needs.
#[derive(Clone, Copy)]
pub struct Demand {
    /// At least one.
    pub threads: u32,
    pub registers_per_thread: u32,
    /// Static and dynamic.
    pub shared_bytes: u64,
}

pub fn resident_blocks(limits: &LaunchLimits, demand: Demand) -> u32 {
    let warps = u64::from(demand.threads.div_ceil(WARP_SIZE));
    let warp_registers = u64::from(WARP_SIZE * demand.registers_per_thread.max(1)).next_multiple_of(REGISTER_GRANULE);
    let warps_per_file = u64::from(limits.registers_per_unit) / REGISTER_FILES / warp_registers;
    // The system keeps some shared memory for each block: what a lone block cannot ask for.
    let reserved = u64::from(limits.shared_bytes_per_unit.saturating_sub(limits.shared_bytes_per_block_opt_in));
    let shared = (demand.shared_bytes + reserved).max(1).next_multiple_of(SHARED_GRANULE);

    let by_threads = u64::from(limits.threads_per_unit / WARP_SIZE) / warps;
    let by_registers = REGISTER_FILES * warps_per_file / warps;
    let by_shared = u64::from(limits.shared_bytes_per_unit) / shared;
    by_threads.min(by_registers).min(by_shared).min(limits.blocks_per_unit.into()) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    const H100: LaunchLimits = LaunchLimits {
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

    #[test]
    fn answers_as_an_h100_does() {
        let rows = include_str!("../testdata/h100_occupancy.csv").lines().skip(1);
        for row in rows {
            let numbers: Vec<u32> = row.split(',').map(|number| number.parse().unwrap()).collect();
            let [registers_per_thread, threads, fixed, dynamic, most_dynamic, _, expected] = numbers[..] else {
                panic!("{row}")
            };
            if dynamic <= most_dynamic {
                let demand = Demand { threads, registers_per_thread, shared_bytes: (fixed + dynamic).into() };
                assert_eq!(resident_blocks(&H100, demand), expected, "{row}");
            }
        }
    }
}
