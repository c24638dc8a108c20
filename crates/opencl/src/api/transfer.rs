//! Commands on buffers: reads, writes, copies, fills and maps, of ranges and of rectangles.

use std::ffi::c_void;
use std::sync::Arc;

use opencl_sys::*;
use warploom_runtime::{self as runtime, Address, Copy3d, Fill3d, Pitched};

use super::arguments::{HostAddress, In};
use super::memory::{self, Direction};
use crate::error::{Result, require};
use crate::objects::device::BASE_ALIGNMENT;
use crate::objects::memory::Memory;
use crate::objects::queue::{Command, Queue};
use crate::objects::region::{self, Extent};

/// `transfer` and `transfer_rect` take one of these, as `image_transfer::transfer` does.
pub const READ: bool = true;
pub const WRITE: bool = false;

/// The `size` bytes at `offset` of a buffer that `queue` may use.
pub fn range(queue: &Queue, buffer: &Memory, offset: u64, size: u64) -> Result<Pitched> {
    check_buffer(queue, buffer)?;
    Ok(Pitched::linear(buffer.bytes(offset, size)?, size))
}

fn check_buffer(queue: &Queue, buffer: &Memory) -> Result {
    require(buffer.image.is_none(), CL_INVALID_MEM_OBJECT)?;
    queue.context.require_same(&buffer.context)
}

pub fn transfer<const READS: bool>(
    queue: &Arc<Queue>,
    buffer: Arc<Memory>,
    blocking: bool,
    offset: u64,
    size: u64,
    HostAddress(host): HostAddress,
) -> Result<Command> {
    let (direction, kind) =
        if READS { (Direction::Read, CL_COMMAND_READ_BUFFER) } else { (Direction::Write, CL_COMMAND_WRITE_BUFFER) };
    let place = range(queue, &buffer, offset, size)?;
    Ok(direction.transfer(kind, buffer, place, Pitched::linear(host, size), [size, 1, 1])?.blocking(blocking))
}

pub fn copy(
    queue: &Arc<Queue>,
    source: Arc<Memory>,
    target: Arc<Memory>,
    source_offset: u64,
    target_offset: u64,
    size: u64,
) -> Result<Command> {
    let from = range(queue, &source, source_offset, size)?;
    let to = range(queue, &target, target_offset, size)?;
    disjoint_copy(CL_COMMAND_COPY_BUFFER, Copy3d { to, from, extent: [size, 1, 1] }, [source, target])
}

pub fn disjoint_copy(kind: cl_command_type, copy: Copy3d, uses: impl Into<Vec<Arc<Memory>>>) -> Result<Command> {
    region::require_disjoint(&copy)?;
    Ok(Command::copy(kind, copy).using(uses))
}

fn extent_of(region: [usize; 3]) -> Result<Extent> {
    require(!region.contains(&0), CL_INVALID_VALUE)?;
    Ok(region.map(|side| side as u64))
}

/// The box at `origin` in an array that starts at `base`.
fn rectangle(
    base: Address,
    origin: [usize; 3],
    extent: Extent,
    row_pitch: usize,
    slice_pitch: usize,
) -> Result<Pitched> {
    let array = region::pitched(base, extent, row_pitch, slice_pitch)?;
    require(array.slice_pitch.is_multiple_of(array.row_pitch), CL_INVALID_VALUE)?;
    region::shifted(array, origin.map(|steps| steps as u64))
}

pub fn transfer_rect<const READS: bool>(
    queue: &Arc<Queue>,
    buffer: Arc<Memory>,
    blocking: bool,
    origin: [usize; 3],
    host_origin: [usize; 3],
    region: [usize; 3],
    row_pitch: usize,
    slice_pitch: usize,
    host_row_pitch: usize,
    host_slice_pitch: usize,
    HostAddress(host): HostAddress,
) -> Result<Command> {
    let (direction, kind) = match READS {
        true => (Direction::Read, CL_COMMAND_READ_BUFFER_RECT),
        false => (Direction::Write, CL_COMMAND_WRITE_BUFFER_RECT),
    };
    check_buffer(queue, &buffer)?;
    let extent = extent_of(region)?;
    let place = buffer.box_at(rectangle(0, origin, extent, row_pitch, slice_pitch)?, extent)?;
    let host = rectangle(host, host_origin, extent, host_row_pitch, host_slice_pitch)?;
    Ok(direction.transfer(kind, buffer, place, host, extent)?.blocking(blocking))
}

pub fn copy_rect(
    queue: &Arc<Queue>,
    source: Arc<Memory>,
    target: Arc<Memory>,
    source_origin: [usize; 3],
    target_origin: [usize; 3],
    region: [usize; 3],
    source_row_pitch: usize,
    source_slice_pitch: usize,
    target_row_pitch: usize,
    target_slice_pitch: usize,
) -> Result<Command> {
    check_buffer(queue, &source).and(check_buffer(queue, &target))?;
    let extent = extent_of(region)?;
    let from = source.box_at(rectangle(0, source_origin, extent, source_row_pitch, source_slice_pitch)?, extent)?;
    let to = target.box_at(rectangle(0, target_origin, extent, target_row_pitch, target_slice_pitch)?, extent)?;
    let share_a_pitch = from.row_pitch == to.row_pitch || from.slice_pitch == to.slice_pitch;
    require(share_a_pitch || !Arc::ptr_eq(&source, &target), CL_INVALID_VALUE)?;
    disjoint_copy(CL_COMMAND_COPY_BUFFER_RECT, Copy3d { to, from, extent }, [source, target])
}

/// The pattern for a fill of `size` bytes at `start`, which are both multiples of its length.
pub fn pattern(bytes: In<c_void>, length: usize, start: u64, size: u64) -> Result<Vec<u8>> {
    require(length.is_power_of_two() && length <= BASE_ALIGNMENT, CL_INVALID_VALUE)?;
    require((start | size).is_multiple_of(length as u64), CL_INVALID_VALUE)?;
    bytes.cast().slice(length).map(<[u8]>::to_vec).ok_or(CL_INVALID_VALUE)
}

pub fn fill(
    queue: &Arc<Queue>,
    buffer: Arc<Memory>,
    bytes: In<c_void>,
    length: usize,
    offset: u64,
    size: u64,
) -> Result<Command> {
    let to = range(queue, &buffer, offset, size)?;
    let fill = Fill3d::linear(to.address, size, pattern(bytes, length, offset, size)?);
    Ok(Command::new(CL_COMMAND_FILL_BUFFER, runtime::Command::Fill(fill)).using([buffer]))
}

pub fn map(
    queue: &Arc<Queue>,
    buffer: Arc<Memory>,
    blocking: bool,
    flags: cl_map_flags,
    offset: u64,
    size: u64,
) -> Result<(Command, *mut c_void)> {
    let place = range(queue, &buffer, offset, size)?;
    require(size > 0, CL_INVALID_VALUE)?;
    let (command, pointer) = memory::map(CL_COMMAND_MAP_BUFFER, buffer, flags, place, [size, 1, 1])?;
    Ok((command.blocking(blocking), pointer))
}
