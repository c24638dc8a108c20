//! Launches whose blocks all run at one time, and may wait for each other.

use warploom_runtime::calls::Cause;

use super::function::occupancy;
use super::launch::{Dim3, KernelParameters, report_refusal};
use super::prelude::*;
use crate::cooperation::in_turn;
use crate::graphs::{Branch, Destination, Operation};
use crate::registry;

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
    let parameters = KernelParameters::new(stub, grid, block, arguments, shared_bytes);
    // SAFETY: the program gives a pointer to each argument.
    unsafe {
        match Destination::of(stream) {
            Ok(Destination::Stream(found)) => in_turn(&found, || parameters.submit(stream)),
            Ok(Destination::Capture(found)) => {
                let call = parameters.operation()?.kernel_call().cloned().ok_or(cudaErrorInvalidValue)?;
                Branch::extend(&found, Operation::Cooperative(call))
            }
            // The launch says what is wrong with the stream.
            Err(_) => parameters.submit(stream),
        }
    }
}
