//! Launches whose blocks all run at one time, and may wait for each other.

use parking_lot::Mutex;
use rustc_hash::{FxBuildHasher, FxHashMap};
use warploom_runtime::Event;
use warploom_runtime::calls::Cause;

use super::function::occupancy;
use super::launch::{Dim3, cudaLaunchKernel, report_refusal};
use super::prelude::*;
use crate::registry;

/// The end of each device's latest such launch. Each waits for the one before, since a module has one grid barrier.
static LATEST: Mutex<FxHashMap<i32, Event>> = Mutex::new(FxHashMap::with_hasher(FxBuildHasher));

#[apply(streamed_entry)]
pub unsafe fn cudaLaunchCooperativeKernel(
    stub: Address,
    grid: Dim3,
    block: Dim3,
    arguments: *const *const u8,
    shared_bytes: u64,
    stream: Handle,
) -> Result {
    let (symbol, context) = (registry::kernel(stub)?, Context::current()?);
    let count = |shape: Dim3| shape.0.into_iter().map(u64::from).fold(1, u64::saturating_mul);
    let threads = count(block).try_into().unwrap_or(i32::MAX);
    let room = occupancy(&*symbol.kernel(context)?, threads, shared_bytes)? * context.device.info().compute_units;
    // Where no block fits, the launch itself says why.
    if room != 0 && count(grid) > room.into() {
        let cause = format!("the device holds {room} of its blocks at a time, not {}", count(grid));
        report_refusal(&symbol.name, Cause::new(cause));
        return Err(cudaErrorCooperativeLaunchTooLarge);
    }
    // SAFETY: the program gives a pointer to each argument.
    let launch = || unsafe { cudaLaunchKernel(stub, grid, block, arguments, shared_bytes, stream) };
    // The launch also deals with a stream that is invalid or being captured.
    let Ok(CudaStream { queue, .. }) = CudaStream::get(stream) else { return launch() };
    let mut latest = LATEST.lock();
    if let Some(earlier) = latest.remove(&context.ordinal).filter(|event| event.outcome().is_none()) {
        queue.wait_for(earlier)?;
    }
    let launched = launch();
    latest.insert(context.ordinal, queue.record()?);
    launched
}
