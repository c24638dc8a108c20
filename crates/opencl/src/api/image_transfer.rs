//! Commands on images: reads, writes, copies, fills and maps.

use std::ffi::c_void;
use std::sync::Arc;

use opencl_sys::*;
use warploom_runtime::Pitched;
use warploom_toolchain::opencl::ImageKind;

use super::arguments::{HostAddress, In, Out};
use super::memory::{self, Direction};
use super::transfer::{copy_area, fill_area, range};
use crate::error::{Result, require};
use crate::objects::image::Image;
use crate::objects::memory::{Area, Memory};
use crate::objects::queue::{Command, Queue};
use crate::objects::region;

/// The image in `memory`, which `queue` may use.
fn image_of<'a>(queue: &Queue, memory: &'a Memory) -> Result<&'a Image> {
    let image = memory.image.as_ref().ok_or(CL_INVALID_MEM_OBJECT)?;
    queue.context.require_same(&memory.context).map(|()| image)
}

pub fn transfer<const READS: bool>(
    queue: &Arc<Queue>,
    memory: Arc<Memory>,
    blocking: bool,
    origin: [usize; 3],
    region: [usize; 3],
    row_pitch: usize,
    slice_pitch: usize,
    HostAddress(host): HostAddress,
) -> Result<Command> {
    let (direction, kind) =
        if READS { (Direction::Read, CL_COMMAND_READ_IMAGE) } else { (Direction::Write, CL_COMMAND_WRITE_IMAGE) };
    let image = image_of(queue, &memory)?;
    let (place, extent) = image.region(origin, region)?;
    let host = region::pitched(host, extent, row_pitch, if image.shape.has_slices() { slice_pitch } else { 0 })?;
    Ok(direction.transfer(kind, queue, Area { memory, place, extent }, host)?.blocking(blocking))
}

pub fn copy(
    queue: &Arc<Queue>,
    source: Arc<Memory>,
    target: Arc<Memory>,
    source_origin: [usize; 3],
    target_origin: [usize; 3],
    region: [usize; 3],
) -> Result<Command> {
    let (from, to) = (image_of(queue, &source)?, image_of(queue, &target)?);
    require(from.shape.format == to.shape.format, CL_IMAGE_FORMAT_MISMATCH)?;
    // The region counts the layers of a 1D array as rows, and so must both sides here.
    let as_rows = |image: &Image, origin| {
        let (place, _) = image.region(origin, region)?;
        let layered = image.shape.kind == ImageKind::Image1dArray;
        Result::Ok(Pitched { row_pitch: if layered { place.slice_pitch } else { place.row_pitch }, ..place })
    };
    let (from_place, to_place) = (as_rows(from, source_origin)?, as_rows(to, target_origin)?);
    let extent = from.shape.in_bytes(region);
    let from = Area { memory: source, place: from_place, extent };
    copy_area(CL_COMMAND_COPY_IMAGE, queue, from, Area { memory: target, place: to_place, extent })
}

/// A region of an image, and the same texels packed at `offset` in a buffer.
fn image_and_buffer(
    queue: &Queue,
    image: Arc<Memory>,
    buffer: Arc<Memory>,
    origin: [usize; 3],
    region: [usize; 3],
    offset: u64,
) -> Result<(Area, Area)> {
    let (place, extent) = image_of(queue, &image)?.region(origin, region)?;
    let buffer = range(queue, buffer, offset, extent.iter().product())?.memory;
    let is_view = image.storage.parent.as_ref().is_some_and(|parent| Arc::ptr_eq(parent, &buffer));
    require(!is_view, CL_INVALID_MEM_OBJECT)?;
    let packed = Area { memory: buffer, place: region::pitched(offset, extent, 0, 0)?, extent };
    Ok((Area { memory: image, place, extent }, packed))
}

pub fn copy_to_buffer(
    queue: &Arc<Queue>,
    image: Arc<Memory>,
    buffer: Arc<Memory>,
    origin: [usize; 3],
    region: [usize; 3],
    offset: u64,
) -> Result<Command> {
    let (from, to) = image_and_buffer(queue, image, buffer, origin, region, offset)?;
    copy_area(CL_COMMAND_COPY_IMAGE_TO_BUFFER, queue, from, to)
}

pub fn copy_from_buffer(
    queue: &Arc<Queue>,
    buffer: Arc<Memory>,
    image: Arc<Memory>,
    offset: u64,
    origin: [usize; 3],
    region: [usize; 3],
) -> Result<Command> {
    let (to, from) = image_and_buffer(queue, image, buffer, origin, region, offset)?;
    copy_area(CL_COMMAND_COPY_BUFFER_TO_IMAGE, queue, from, to)
}

pub fn fill(
    queue: &Arc<Queue>,
    memory: Arc<Memory>,
    color: In<c_void>,
    origin: [usize; 3],
    region: [usize; 3],
) -> Result<Command> {
    let image = image_of(queue, &memory)?;
    let (place, extent) = image.region(origin, region)?;
    let color = match image.shape.format.channel_order() {
        CL_DEPTH => color.cast::<u32>().read().map(|depth| [depth, 0, 0, 0]),
        _ => color.cast::<[u32; 4]>().read(),
    };
    let pattern = image.shape.format.pack(color.ok_or(CL_INVALID_VALUE)?);
    fill_area(CL_COMMAND_FILL_IMAGE, queue, Area { memory, place, extent }, pattern)
}

pub fn map(
    queue: &Arc<Queue>,
    memory: Arc<Memory>,
    blocking: bool,
    flags: cl_map_flags,
    origin: [usize; 3],
    region: [usize; 3],
    row_pitch: Out<usize>,
    slice_pitch: Out<usize>,
) -> Result<(Command, *mut c_void)> {
    let image = image_of(queue, &memory)?;
    let (place, extent) = image.region(origin, region)?;
    let access = memory::check_map(&memory, flags)?;
    require(!(row_pitch.is_null() || slice_pitch.is_null() && image.shape.has_slices()), CL_INVALID_VALUE)?;
    row_pitch.set(place.row_pitch as usize);
    slice_pitch.set(image.reported_slice_pitch());
    let (command, pointer) = memory::map(CL_COMMAND_MAP_IMAGE, queue, Area { memory, place, extent }, access)?;
    Ok((command.blocking(blocking), pointer))
}
