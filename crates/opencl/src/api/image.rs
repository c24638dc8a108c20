//! Making and querying images.

use std::ffi::c_void;
use std::sync::Arc;

use opencl_sys::*;
use warploom_runtime::{Address, Copy3d, Pitched};
use warploom_toolchain::opencl::{ImageFormat, ImageKind};

use super::arguments::{In, Out};
use super::info::{Answer, Info};
use super::memory::{check_flags, check_host_pointer, check_initial_contents, check_properties, inherit_flags};
use crate::error::{Result, require};
use crate::objects::context::Context;
use crate::objects::handle;
use crate::objects::image::{Image, Shape, kind_of};
use crate::objects::memory::Memory;
use crate::objects::region;
use crate::objects::storage::Storage;

pub fn create(
    context: Arc<Context>,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    description: In<cl_image_desc>,
    host: *mut c_void,
) -> Result<Arc<Memory>> {
    create_with_properties(context, In::ABSENT, flags, format, description, host)
}

pub fn create_with_properties(
    context: Arc<Context>,
    properties: In<cl_mem_properties>,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    description: In<cl_image_desc>,
    host: *mut c_void,
) -> Result<Arc<Memory>> {
    let request = Request { context, properties: check_properties(properties, &[])?, flags, host };
    request.fulfil(format, description.read())
}

pub fn create_2d(
    context: Arc<Context>,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    width: usize,
    height: usize,
    row_pitch: usize,
    host: *mut c_void,
) -> Result<Arc<Memory>> {
    let request = Request { context, properties: Vec::new(), flags, host };
    request.fulfil_without_description(CL_MEM_OBJECT_IMAGE2D, format, [width, height, 1], [row_pitch, 0])
}

pub fn create_3d(
    context: Arc<Context>,
    flags: cl_mem_flags,
    format: In<cl_image_format>,
    width: usize,
    height: usize,
    depth: usize,
    row_pitch: usize,
    slice_pitch: usize,
    host: *mut c_void,
) -> Result<Arc<Memory>> {
    require(depth > 1, CL_INVALID_IMAGE_SIZE)?;
    let request = Request { context, properties: Vec::new(), flags, host };
    request.fulfil_without_description(CL_MEM_OBJECT_IMAGE3D, format, [width, height, depth], [row_pitch, slice_pitch])
}

/// The arguments that all ways of making an image share.
struct Request {
    context: Arc<Context>,
    properties: Vec<cl_mem_properties>,
    flags: cl_mem_flags,
    host: *mut c_void,
}

impl Request {
    /// For OpenCL 1.1's calls, which know no error about a description.
    fn fulfil_without_description(
        self,
        image_type: cl_mem_object_type,
        format: In<cl_image_format>,
        [image_width, image_height, image_depth]: [usize; 3],
        [image_row_pitch, image_slice_pitch]: [usize; 2],
    ) -> Result<Arc<Memory>> {
        let description = cl_image_desc {
            image_type,
            image_width,
            image_height,
            image_depth,
            image_array_size: 0,
            image_row_pitch,
            image_slice_pitch,
            num_mip_levels: 0,
            num_samples: 0,
            buffer: std::ptr::null_mut(),
        };
        let as_size_error = |code| if code == CL_INVALID_IMAGE_DESCRIPTOR { CL_INVALID_IMAGE_SIZE } else { code };
        self.fulfil(format, Some(description)).map_err(as_size_error)
    }

    fn fulfil(mut self, format: In<cl_image_format>, description: Option<cl_image_desc>) -> Result<Arc<Memory>> {
        check_flags(self.flags)?;
        let format = format.read().filter(is_defined).ok_or(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)?;
        let description = description.ok_or(CL_INVALID_IMAGE_DESCRIPTOR)?;
        let shape = shape_of(format, &description)?;
        let host = check_host_pointer(self.flags, self.host)?;
        let parent = parent_of(&self.context, shape, &description)?;
        check_initial_contents(self.flags, host.is_some() || parent.is_some())?;
        let is_whole = |pitch: usize| (pitch as u64).is_multiple_of(shape.texel_bytes());
        let pitches = [description.image_row_pitch, if shape.has_slices() { description.image_slice_pitch } else { 0 }];
        require(parent.is_none() || pitches.into_iter().all(is_whole), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)?;
        let given = given_layout(shape, &description, host.is_some() || parent.is_some())?;
        let (storage, layout) = match parent {
            Some(parent) => {
                self.flags = inherit_flags(self.flags, &parent)?;
                view(parent, shape, given)?
            }
            None => self.own_storage(shape, given, host)?,
        };
        let image = Image::new(&self.context, shape, layout);
        Ok(Memory::new(self.context, self.flags, self.properties, storage, Some(image)))
    }

    fn own_storage(&self, shape: Shape, given: Pitched, host: Option<Address>) -> Result<(Storage, Pitched)> {
        let extent = shape.in_bytes(shape.size);
        let used_host = host.filter(|_| self.flags & CL_MEM_USE_HOST_PTR != 0);
        let layout = if used_host.is_some() { given } else { region::pitched(0, extent, 0, 0)? };
        let size = shape.bytes_with(layout)?;
        require(size <= self.context.max_allocation(), CL_INVALID_IMAGE_SIZE)?;
        if let Some(storage) = used_host.and_then(|at| Storage::in_place(&self.context, at, size, shape.texel_bytes()))
        {
            return Ok((storage, layout));
        }
        let mut storage = Storage::new(&self.context, size)?;
        if let Some(host) = host {
            let from = Pitched { address: host, ..given };
            // SAFETY: the program gives memory for the whole image with these pitches.
            unsafe { storage.initialise(&self.context, Copy3d { to: layout, from, extent }) }?;
        }
        storage.host = used_host;
        Ok((storage, layout))
    }
}

/// Whether the specification defines the format, supported or not.
pub fn is_defined(format: &cl_image_format) -> bool {
    let (order, channel) = (format.image_channel_order, format.image_channel_data_type);
    let packed = matches!(channel, CL_UNORM_SHORT_565 | CL_UNORM_SHORT_555 | CL_UNORM_INT_101010);
    let known = (CL_R..=CL_ABGR).contains(&order) && (CL_SNORM_INT8..=CL_UNORM_INT_101010_2).contains(&channel);
    known && (!packed || order == CL_RGB || order == CL_RGBx)
}

pub fn supported_format(kind: ImageKind, format: cl_image_format) -> Result<ImageFormat> {
    let found = ImageFormat::find(kind, format.image_channel_order, format.image_channel_data_type);
    found.ok_or(CL_IMAGE_FORMAT_NOT_SUPPORTED)
}

pub fn shape_of(format: cl_image_format, description: &cl_image_desc) -> Result<Shape> {
    let &cl_image_desc { image_width: width, image_height: height, image_array_size: layers, .. } = description;
    let kind = kind_of(description.image_type).ok_or(CL_INVALID_IMAGE_DESCRIPTOR)?;
    let size = match kind {
        ImageKind::Image1d | ImageKind::Image1dBuffer => [width, 1, 1],
        ImageKind::Image1dArray => [width, 1, layers],
        ImageKind::Image2d => [width, height, 1],
        ImageKind::Image2dArray => [width, height, layers],
        ImageKind::Image3d => [width, height, description.image_depth],
    };
    let plain = description.num_mip_levels == 0 && description.num_samples == 0;
    require(plain && !size.contains(&0), CL_INVALID_IMAGE_DESCRIPTOR)?;
    let shape = Shape { kind, format: supported_format(kind, format)?, size };
    require(shape.is_within_limits(), CL_INVALID_IMAGE_SIZE).map(|()| shape)
}

/// The object whose bytes the image shares: a buffer, or for a 2D image also another of the same geometry.
fn parent_of(context: &Arc<Context>, shape: Shape, description: &cl_image_desc) -> Result<Option<Arc<Memory>>> {
    if description.buffer.is_null() && shape.kind != ImageKind::Image1dBuffer {
        return Ok(None);
    }
    let suits = |parent: &Arc<Memory>| match (&parent.image, shape.kind) {
        (None, _) => true,
        (Some(Image { shape: other, .. }), ImageKind::Image2d) => {
            (other.kind, other.size, other.texel_bytes()) == (shape.kind, shape.size, shape.texel_bytes())
        }
        _ => false,
    };
    let parent = handle::look_up(description.buffer).ok().filter(suits);
    parent.filter(|parent| Arc::ptr_eq(&parent.context, context)).map(Some).ok_or(CL_INVALID_IMAGE_DESCRIPTOR)
}

/// The pitches of the memory that the program supplies. Without such memory it may give none.
pub fn given_layout(shape: Shape, description: &cl_image_desc, has_memory: bool) -> Result<Pitched> {
    let row_pitch = description.image_row_pitch;
    let slice_pitch = if shape.has_slices() { description.image_slice_pitch } else { 0 };
    require(has_memory || (row_pitch, slice_pitch) == (0, 0), CL_INVALID_IMAGE_DESCRIPTOR)?;
    let whole_texels_and_rows = |layout: &Pitched| {
        layout.row_pitch.is_multiple_of(shape.texel_bytes()) && layout.slice_pitch.is_multiple_of(layout.row_pitch)
    };
    let layout = region::pitched(0, shape.in_bytes(shape.size), row_pitch, slice_pitch);
    layout.ok().filter(whole_texels_and_rows).ok_or(CL_INVALID_IMAGE_DESCRIPTOR)
}

fn view(parent: Arc<Memory>, shape: Shape, given: Pitched) -> Result<(Storage, Pitched)> {
    let layout = parent.image.as_ref().map_or(given, |image| image.texels);
    let is_aligned = parent.storage.host.is_none_or(|host| host.is_multiple_of(shape.texel_bytes()));
    require(is_aligned || parent.image.is_some(), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)?;
    let storage = Storage::within(parent, 0, shape.bytes_with(layout)?).map_err(|_| CL_INVALID_IMAGE_SIZE)?;
    Ok((storage, layout))
}

/// Every format can be read and written, so the flags do not narrow the list.
pub fn get_supported_formats(
    _: Arc<Context>,
    flags: cl_mem_flags,
    image_type: cl_mem_object_type,
    capacity: cl_uint,
    formats: Out<cl_image_format>,
    count: Out<cl_uint>,
) -> Result {
    check_flags(flags & !CL_MEM_KERNEL_READ_AND_WRITE)?;
    let kind = kind_of(image_type).ok_or(CL_INVALID_VALUE)?;
    require(capacity > 0 || formats.is_null(), CL_INVALID_VALUE)?;
    formats.fill(ImageFormat::all(kind).take(capacity as usize).map(|format| cl_image_format {
        image_channel_order: format.channel_order(),
        image_channel_data_type: format.channel_type(),
    }));
    count.set(ImageFormat::all(kind).count() as cl_uint);
    Ok(())
}

pub fn get_info(memory: Arc<Memory>, name: cl_image_info) -> Result<Info> {
    let image @ Image { shape, texels, .. } = memory.image.as_ref().ok_or(CL_INVALID_MEM_OBJECT)?;
    let side_if = |used: bool, axis: usize| if used { shape.size[axis] } else { 0 };
    Ok(match name {
        CL_IMAGE_FORMAT => [shape.format.channel_order(), shape.format.channel_type()].info(),
        CL_IMAGE_ELEMENT_SIZE => shape.texel_bytes().info(),
        CL_IMAGE_ROW_PITCH => texels.row_pitch.info(),
        CL_IMAGE_SLICE_PITCH => image.reported_slice_pitch().info(),
        CL_IMAGE_WIDTH => shape.size[0].info(),
        CL_IMAGE_HEIGHT => side_if(shape.has_rows(), 1).info(),
        CL_IMAGE_DEPTH => side_if(shape.kind == ImageKind::Image3d, 2).info(),
        CL_IMAGE_ARRAY_SIZE => side_if(shape.is_array(), 2).info(),
        CL_IMAGE_BUFFER => memory.storage.parent.as_ref().info(),
        CL_IMAGE_NUM_MIP_LEVELS | CL_IMAGE_NUM_SAMPLES => 0u32.info(),
        _ => return Err(CL_INVALID_VALUE),
    })
}
