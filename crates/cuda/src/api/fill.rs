//! Setting every byte of an area.

use warploom_runtime::Pitched;

use super::pitched::{Extent, PitchedPointer, plane};
use super::prelude::*;
use crate::transfer::{Timing, fill};

#[apply(streamed_entry)]
fn cudaMemset(to: Address, value: i32, size: u64) -> Result {
    fill(Pitched::linear(to, size), [size, 1, 1], value, Timing::Now)
}

#[apply(streamed_entry)]
fn cudaMemsetAsync(to: Address, value: i32, size: u64, stream: Handle) -> Result {
    fill(Pitched::linear(to, size), [size, 1, 1], value, Timing::In(stream))
}

fn fill_2d(to: Pitched, width: u64, height: u64, value: i32, timing: Timing) -> Result {
    require(height <= 1 || width <= to.row_pitch)?;
    fill(to, [width, height, 1], value, timing)
}

#[apply(streamed_entry)]
fn cudaMemset2D(to: Address, pitch: u64, value: i32, width: u64, height: u64) -> Result {
    fill_2d(plane(to, pitch), width, height, value, Timing::Now)
}

#[apply(streamed_entry)]
fn cudaMemset2DAsync(to: Address, pitch: u64, value: i32, width: u64, height: u64, stream: Handle) -> Result {
    fill_2d(plane(to, pitch), width, height, value, Timing::In(stream))
}

fn fill_3d(to: PitchedPointer, extent: Extent, value: i32, timing: Timing) -> Result {
    fill(to.area([0; 3], extent).or(Err(cudaErrorInvalidValue))?, extent.into(), value, timing)
}

#[apply(streamed_entry)]
fn cudaMemset3D(to: PitchedPointer, value: i32, extent: Extent) -> Result {
    fill_3d(to, extent, value, Timing::Now)
}

#[apply(streamed_entry)]
fn cudaMemset3DAsync(to: PitchedPointer, value: i32, extent: Extent, stream: Handle) -> Result {
    fill_3d(to, extent, value, Timing::In(stream))
}
