//! Copies. In each, the program guarantees the pageable memory that it names.

use warploom_runtime::{Copy3d, Pitched};

use super::pitched::{Extent, PitchedPointer, plane};
use super::prelude::*;
use crate::graphs::Operation;
use crate::textures::ARRAYS;
use crate::transfer::{Direction, Timing, copy, copy_operation};

/// A `cudaMemcpy3DParms`.
#[repr(C)]
pub struct Parameters3d {
    from: End3d,
    to: End3d,
    extent: Extent,
    direction: Direction,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct End3d {
    array: Handle,
    position: [u64; 3],
    pointer: PitchedPointer,
}

impl Parameters3d {
    /// A copy in terms of pointers, which is all that a node remembers.
    pub fn of(Copy3d { to, from, extent: [width, height, depth] }: Copy3d) -> Self {
        let end = |area: Pitched| {
            let height = area.slice_pitch.checked_div(area.row_pitch).unwrap_or(0).max(height);
            let pointer = PitchedPointer { address: area.address, pitch: area.row_pitch, width, height };
            End3d { array: Handle::NULL, position: [0; 3], pointer }
        };
        Self { from: end(from), to: end(to), extent: Extent { width, height, depth }, direction: Direction::INFERRED }
    }

    pub fn operation(&self) -> Result<Operation> {
        self.to_copy().and_then(|(copy, direction)| copy_operation(copy, direction))
    }

    /// With an array at either end, widths count its texels.
    pub fn to_copy(&self) -> Result<(Copy3d, Direction)> {
        let texel_bytes =
            [&self.from, &self.to].map(|end| ARRAYS.get(end.array).ok()?.texels.format.texel_bytes().ok());
        require(!matches!(texel_bytes, [Some(from), Some(to)] if from != to))?;
        let unit = texel_bytes[0].or(texel_bytes[1]).unwrap_or(1);
        let extent = Extent { width: self.extent.width.saturating_mul(unit), ..self.extent };
        let (to, from) = (self.to.area(extent, unit)?, self.from.area(extent, unit)?);
        Ok((Copy3d { to, from, extent: extent.into() }, self.direction))
    }
}

/// A `cudaMemcpy3DPeerParms`.
#[repr(C)]
struct PeerParameters3d {
    from: End3d,
    from_device: i32,
    to: End3d,
    to_device: i32,
    extent: Extent,
}

impl End3d {
    fn area(&self, extent: Extent, texel_bytes: u64) -> Result<Pitched> {
        let [x, y, z] = self.position;
        match self.array {
            Handle::NULL => self.pointer.area(self.position, extent),
            array => ARRAYS.get(array)?.area([x.saturating_mul(texel_bytes), y, z], extent.into()),
        }
    }
}

#[apply(streamed_entry)]
unsafe fn cudaMemcpy(to: Address, from: Address, size: u64, direction: Direction) -> Result {
    // SAFETY: the program guarantees its memory.
    unsafe { copy(Copy3d::linear(to, from, size), direction, Timing::Now) }
}

#[apply(streamed_entry)]
unsafe fn cudaMemcpyAsync(to: Address, from: Address, size: u64, direction: Direction, stream: Handle) -> Result {
    // SAFETY: the program guarantees its memory.
    unsafe { copy(Copy3d::linear(to, from, size), direction, Timing::In(stream)) }
}

pub fn copy_2d(to: Pitched, from: Pitched, width: u64, height: u64) -> Result<Copy3d> {
    let fits = height == 0 || width <= to.row_pitch.min(from.row_pitch);
    fits.then_some(Copy3d { to, from, extent: [width, height, 1] }).ok_or(cudaErrorInvalidPitchValue)
}

#[apply(streamed_entry)]
unsafe fn cudaMemcpy2D(
    to: Address,
    to_pitch: u64,
    from: Address,
    from_pitch: u64,
    width: u64,
    height: u64,
    direction: Direction,
) -> Result {
    // SAFETY: the program guarantees its memory.
    unsafe { copy(copy_2d(plane(to, to_pitch), plane(from, from_pitch), width, height)?, direction, Timing::Now) }
}

#[apply(streamed_entry)]
#[allow(clippy::too_many_arguments)]
unsafe fn cudaMemcpy2DAsync(
    to: Address,
    to_pitch: u64,
    from: Address,
    from_pitch: u64,
    width: u64,
    height: u64,
    direction: Direction,
    stream: Handle,
) -> Result {
    let rows = copy_2d(plane(to, to_pitch), plane(from, from_pitch), width, height)?;
    // SAFETY: the program guarantees its memory.
    unsafe { copy(rows, direction, Timing::In(stream)) }
}

unsafe fn copy_3d(parameters: Option<&Parameters3d>, timing: Timing) -> Result {
    let (bytes, direction) = parameters.ok_or(cudaErrorInvalidValue)?.to_copy()?;
    // SAFETY: the program guarantees its memory.
    unsafe { copy(bytes, direction, timing) }
}

#[apply(streamed_entry)]
unsafe fn cudaMemcpy3D(parameters: Option<&Parameters3d>) -> Result {
    // SAFETY: the program guarantees its memory.
    unsafe { copy_3d(parameters, Timing::Now) }
}

#[apply(streamed_entry)]
unsafe fn cudaMemcpy3DAsync(parameters: Option<&Parameters3d>, stream: Handle) -> Result {
    // SAFETY: the program guarantees its memory.
    unsafe { copy_3d(parameters, Timing::In(stream)) }
}

/// Makes a copy in the default stream follow all earlier work of both devices, and waits for it.
fn between_idle(devices: [i32; 2], submit: impl FnOnce() -> Result) -> Result {
    for device in devices {
        Context::numbered(device)?.device.synchronize()?;
    }
    submit()?;
    Ok(CudaStream::get(Handle::NULL)?.queue.synchronize()?)
}

#[apply(streamed_entry)]
fn cudaMemcpyPeer(to: Address, to_device: i32, from: Address, from_device: i32, size: u64) -> Result {
    between_idle([to_device, from_device], || cudaMemcpyPeerAsync(to, to_device, from, from_device, size, Handle::NULL))
}

#[apply(streamed_entry)]
fn cudaMemcpyPeerAsync(
    to: Address,
    to_device: i32,
    from: Address,
    from_device: i32,
    size: u64,
    stream: Handle,
) -> Result {
    Context::numbered(to_device).and(Context::numbered(from_device))?;
    // SAFETY: this direction refuses pageable memory.
    unsafe { cudaMemcpyAsync(to, from, size, Direction::DEVICE_TO_DEVICE, stream) }
}

#[apply(streamed_entry)]
fn cudaMemcpy3DPeer(parameters: Option<&PeerParameters3d>) -> Result {
    let peers = parameters.ok_or(cudaErrorInvalidValue)?;
    between_idle([peers.to_device, peers.from_device], || cudaMemcpy3DPeerAsync(parameters, Handle::NULL))
}

#[apply(streamed_entry)]
fn cudaMemcpy3DPeerAsync(parameters: Option<&PeerParameters3d>, stream: Handle) -> Result {
    let &PeerParameters3d { from, from_device, to, to_device, extent } = parameters.ok_or(cudaErrorInvalidValue)?;
    Context::numbered(to_device).and(Context::numbered(from_device))?;
    let parameters = Parameters3d { from, to, extent, direction: Direction::DEVICE_TO_DEVICE };
    // SAFETY: this direction refuses pageable memory.
    unsafe { copy_3d(Some(&parameters), Timing::In(stream)) }
}
