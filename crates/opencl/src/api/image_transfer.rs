//! Commands on images: reads, writes, copies, fills and maps.

use std::ffi::c_void;
use std::sync::Arc;

use opencl_sys::*;
use warploom_runtime::{self as runtime, Copy3d, Fill3d, Pitched};
use warploom_toolchain::opencl::ImageKind;

use super::arguments::{HostAddress, In, Out};
use super::memory::{self, Direction};
use super::transfer::{disjoint_copy, range};
use crate::error::{Result, require};
use crate::objects::image::Image;
use crate::objects::memory::Memory;
use crate::objects::queue::{Command, Queue};
use crate::objects::region::{self, Extent};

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
    Ok(direction.transfer(kind, memory, place, host, extent)?.blocking(blocking))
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
    let copy = Copy3d { to: to_place, from: from_place, extent: from.shape.in_bytes(region) };
    disjoint_copy(CL_COMMAND_COPY_IMAGE, copy, [source, target])
}

/// A region of an image, the same texels packed at `offset` in a buffer, and their extent.
fn image_and_buffer(
    queue: &Queue,
    image: &Memory,
    buffer: &Memory,
    origin: [usize; 3],
    region: [usize; 3],
    offset: u64,
) -> Result<(Pitched, Pitched, Extent)> {
    let (texels, extent) = image_of(queue, image)?.region(origin, region)?;
    let start = range(queue, buffer, offset, extent.iter().product())?.address;
    let is_view = image.storage.parent.as_deref().is_some_and(|parent| std::ptr::eq(parent, buffer));
    require(!is_view, CL_INVALID_MEM_OBJECT)?;
    Ok((texels, region::pitched(start, extent, 0, 0)?, extent))
}

pub fn copy_to_buffer(
    queue: &Arc<Queue>,
    image: Arc<Memory>,
    buffer: Arc<Memory>,
    origin: [usize; 3],
    region: [usize; 3],
    offset: u64,
) -> Result<Command> {
    let (from, to, extent) = image_and_buffer(queue, &image, &buffer, origin, region, offset)?;
    disjoint_copy(CL_COMMAND_COPY_IMAGE_TO_BUFFER, Copy3d { to, from, extent }, [image, buffer])
}

pub fn copy_from_buffer(
    queue: &Arc<Queue>,
    buffer: Arc<Memory>,
    image: Arc<Memory>,
    offset: u64,
    origin: [usize; 3],
    region: [usize; 3],
) -> Result<Command> {
    let (to, from, extent) = image_and_buffer(queue, &image, &buffer, origin, region, offset)?;
    disjoint_copy(CL_COMMAND_COPY_BUFFER_TO_IMAGE, Copy3d { to, from, extent }, [image, buffer])
}

pub fn fill(
    queue: &Arc<Queue>,
    memory: Arc<Memory>,
    color: In<c_void>,
    origin: [usize; 3],
    region: [usize; 3],
) -> Result<Command> {
    let image = image_of(queue, &memory)?;
    let (to, extent) = image.region(origin, region)?;
    let color = match image.shape.format.channel_order() {
        CL_DEPTH => color.cast::<u32>().read().map(|depth| [depth, 0, 0, 0]),
        _ => color.cast::<[u32; 4]>().read(),
    };
    let pattern = image.shape.format.pack(color.ok_or(CL_INVALID_VALUE)?);
    Ok(Command::new(CL_COMMAND_FILL_IMAGE, runtime::Command::Fill(Fill3d { to, extent, pattern })).using([memory]))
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
    require(!(row_pitch.is_null() || slice_pitch.is_null() && image.shape.has_slices()), CL_INVALID_VALUE)?;
    row_pitch.set(place.row_pitch as usize);
    slice_pitch.set(image.reported_slice_pitch());
    let (command, pointer) = memory::map(CL_COMMAND_MAP_IMAGE, memory, flags, place, extent)?;
    Ok((command.blocking(blocking), pointer))
}
