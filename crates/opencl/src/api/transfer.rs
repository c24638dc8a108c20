//! Commands on buffers: reads, writes, copies, fills and maps, of ranges and of rectangles.

use std::ffi::c_void;
use std::sync::Arc;

use opencl_sys::*;
use warploom_runtime::{self as runtime, Address, Copy3d, Fill3d, Pitched};

use super::arguments::{HostAddress, In};
use super::memory::{self, Direction};
use crate::error::{Result, require};
use crate::objects::device::BASE_ALIGNMENT;
use crate::objects::memory::{Area, Memory, Use};
use crate::objects::queue::{Command, Queue};
use crate::objects::region::{self, Extent};
use crate::objects::replicas::Access;

/// `transfer` and `transfer_rect` take one of these, as `image_transfer::transfer` does.
pub const READ: bool = true;
pub const WRITE: bool = false;

/// The `size` bytes at `offset` of a buffer that `queue` may use.
pub fn range(queue: &Queue, buffer: Arc<Memory>, offset: u64, size: u64) -> Result<Area> {
    check_buffer(queue, &buffer)?;
    buffer.area(Pitched::linear(offset, size), [size, 1, 1])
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
    let area = range(queue, buffer, offset, size)?;
    Ok(direction.transfer(kind, queue, area, Pitched::linear(host, size))?.blocking(blocking))
}

pub fn copy(
    queue: &Arc<Queue>,
    source: Arc<Memory>,
    target: Arc<Memory>,
    source_offset: u64,
    target_offset: u64,
    size: u64,
) -> Result<Command> {
    let from = range(queue, source, source_offset, size)?;
    copy_area(CL_COMMAND_COPY_BUFFER, queue, from, range(queue, target, target_offset, size)?)
}

/// The command that copies between two areas of one extent.
pub fn copy_area(kind: cl_command_type, queue: &Queue, source: Area, target: Area) -> Result<Command> {
    let extent = source.extent;
    let (from, read) = source.open(queue.space(), Access::Read)?;
    let (to, written) = overwrite(queue, target)?;
    Ok(disjoint_copy(kind, Copy3d { to, from, extent })?.using([read, written]))
}

fn overwrite(queue: &Queue, area: Area) -> Result<(Pitched, Use)> {
    require(!area.memory.has(CL_MEM_IMMUTABLE_EXT), CL_INVALID_OPERATION)?;
    area.open(queue.space(), Access::Overwrite)
}

pub fn disjoint_copy(kind: cl_command_type, copy: Copy3d) -> Result<Command> {
    region::require_disjoint(&copy).map(|()| Command::copy(kind, copy))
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
    let area = buffer.area(rectangle(0, origin, extent, row_pitch, slice_pitch)?, extent)?;
    let host = rectangle(host, host_origin, extent, host_row_pitch, host_slice_pitch)?;
    Ok(direction.transfer(kind, queue, area, host)?.blocking(blocking))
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
    let from = source.area(rectangle(0, source_origin, extent, source_row_pitch, source_slice_pitch)?, extent)?;
    let to = target.area(rectangle(0, target_origin, extent, target_row_pitch, target_slice_pitch)?, extent)?;
    let share_a_pitch = from.place.row_pitch == to.place.row_pitch || from.place.slice_pitch == to.place.slice_pitch;
    require(share_a_pitch || !Arc::ptr_eq(&from.memory, &to.memory), CL_INVALID_VALUE)?;
    copy_area(CL_COMMAND_COPY_BUFFER_RECT, queue, from, to)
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
    let area = range(queue, buffer, offset, size)?;
    fill_area(CL_COMMAND_FILL_BUFFER, queue, area, pattern(bytes, length, offset, size)?)
}

pub fn fill_area(kind: cl_command_type, queue: &Queue, area: Area, pattern: Vec<u8>) -> Result<Command> {
    let extent = area.extent;
    let (to, used) = overwrite(queue, area)?;
    Ok(Command::new(kind, runtime::Command::Fill(Fill3d { to, extent, pattern })).using([used]))
}

pub fn map(
    queue: &Arc<Queue>,
    buffer: Arc<Memory>,
    blocking: bool,
    flags: cl_map_flags,
    offset: u64,
    size: u64,
) -> Result<(Command, *mut c_void)> {
    let area = range(queue, buffer, offset, size)?;
    require(size > 0, CL_INVALID_VALUE)?;
    let access = memory::check_map(&area.memory, flags)?;
    let (command, pointer) = memory::map(CL_COMMAND_MAP_BUFFER, queue, area, access)?;
    Ok((command.blocking(blocking), pointer))
}
