//! The attributes of kernels, and their occupancy.

use std::sync::Arc;

use warploom_runtime::Kernel;
use warploom_runtime::occupancy::{Demand, resident_blocks};

use super::device::{LAST_BANK_CONFIG, LAST_CACHE_CONFIG};
use super::prelude::*;
use crate::registry;

const MAX_DYNAMIC_SHARED_BYTES: u32 = 8;
const PREFERRED_CARVEOUT: u32 = 9;
const DEFAULT_CARVEOUT: i32 = -1;
const LAST_OCCUPANCY_FLAG: u32 = 1;
/// The architecture that kernels are compiled for.
const PTX_VERSION: u32 = 80;

/// A `cudaFuncAttributes`.
#[repr(C)]
pub struct Attributes {
    shared_bytes: u64,
    constant_bytes: u64,
    local_bytes: u64,
    max_threads_per_block: u32,
    registers: u32,
    ptx_version: u32,
    binary_version: u32,
    caches_all_loads: u32,
    max_dynamic_shared_bytes: u32,
    preferred_carveout: i32,
    reserved: [u32; 23],
}

impl Attributes {
    /// By `CUfunction_attribute`.
    pub fn numbered(&self) -> [i32; 10] {
        [
            self.max_threads_per_block as i32,
            self.shared_bytes as i32,
            self.constant_bytes as i32,
            self.local_bytes as i32,
            self.registers as i32,
            self.ptx_version as i32,
            self.binary_version as i32,
            self.caches_all_loads as i32,
            self.max_dynamic_shared_bytes as i32,
            self.preferred_carveout,
        ]
    }
}

fn kernel(stub: Address) -> Result<Arc<dyn Kernel>> {
    registry::kernel(stub)?.kernel(Context::current()?)
}

#[apply(entry)]
fn cudaFuncGetAttributes(attributes: Out<Attributes>, stub: Address) -> Result {
    attributes.set(attributes_of(stub)?)
}

pub fn attributes_of(stub: Address) -> Result<Attributes> {
    let (kernel, capability) = (kernel(stub)?, Context::current()?.device.info().capability);
    let info = kernel.info();
    Ok(Attributes {
        shared_bytes: info.static_shared_bytes.into(),
        constant_bytes: info.constant_bytes.into(),
        local_bytes: info.local_bytes.into(),
        max_threads_per_block: info.max_threads_per_block,
        registers: info.registers,
        ptx_version: PTX_VERSION,
        binary_version: capability.major * 10 + capability.minor,
        caches_all_loads: 0,
        max_dynamic_shared_bytes: kernel.dynamic_shared_limit(),
        preferred_carveout: DEFAULT_CARVEOUT,
        reserved: [0; 23],
    })
}

/// The carve-out is a hint, which has no effect.
#[apply(entry)]
pub fn cudaFuncSetAttribute(stub: Address, attribute: u32, value: i32) -> Result {
    let kernel = kernel(stub)?;
    match (attribute, value) {
        (MAX_DYNAMIC_SHARED_BYTES, 0..) => Ok(kernel.set_dynamic_shared_limit(value as u32)?),
        (PREFERRED_CARVEOUT, DEFAULT_CARVEOUT..=100) => Ok(()),
        _ => Err(cudaErrorInvalidValue),
    }
}

/// A hint, which has no effect.
#[apply(entry)]
pub fn cudaFuncSetCacheConfig(stub: Address, config: u32) -> Result {
    kernel(stub).and(require(config <= LAST_CACHE_CONFIG))
}

/// Has no effect, as on any GPU whose banks have a fixed size.
#[apply(entry)]
pub fn cudaFuncSetSharedMemConfig(stub: Address, config: u32) -> Result {
    kernel(stub).and(require(config <= LAST_BANK_CONFIG))
}

pub fn occupancy(kernel: &dyn Kernel, block_size: i32, dynamic_shared_bytes: u64) -> Result<u32> {
    require(block_size > 0)?;
    let demand = Demand {
        threads: block_size as u32,
        registers_per_thread: kernel.info().registers,
        static_shared_bytes: kernel.info().static_shared_bytes,
        dynamic_shared_bytes,
        dynamic_shared_limit: kernel.dynamic_shared_limit(),
    };
    Ok(resident_blocks(&Context::current()?.device.info().limits, demand).0)
}

#[apply(entry)]
pub fn cudaOccupancyMaxActiveBlocksPerMultiprocessor(
    blocks: Out<u32>,
    stub: Address,
    block_size: i32,
    shared_bytes: u64,
) -> Result {
    blocks.set(occupancy(&*kernel(stub)?, block_size, shared_bytes)?)
}

#[apply(entry)]
pub fn cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    blocks: Out<u32>,
    stub: Address,
    block_size: i32,
    shared_bytes: u64,
    flags: u32,
) -> Result {
    require(flags <= LAST_OCCUPANCY_FLAG)?;
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, stub, block_size, shared_bytes)
}

#[apply(entry)]
pub fn cudaOccupancyAvailableDynamicSMemPerBlock(
    shared_bytes: Out<u64>,
    stub: Address,
    blocks: i32,
    block_size: i32,
) -> Result {
    let kernel = kernel(stub)?;
    let fits = |bytes| occupancy(&*kernel, block_size, bytes).map(|resident| resident >= blocks as u32);
    require(blocks > 0 && fits(0)?)?;
    let (mut fitting, mut too_much) = (0, u64::from(kernel.dynamic_shared_limit()) + 1);
    while too_much - fitting > 1 {
        let middle = fitting.midpoint(too_much);
        if fits(middle)? { fitting = middle } else { too_much = middle }
    }
    shared_bytes.set(fitting)
}
