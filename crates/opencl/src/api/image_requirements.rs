//! `clGetImageRequirementsInfoEXT`: what an image asks of the memory that a program gives for it.

use std::sync::Arc;

use opencl_sys::*;
use warploom_toolchain::opencl::ImageKind;

use super::arguments::In;
use super::image::{given_layout, is_defined, shape_of, supported_format};
use super::info::{Answer, Info};
use super::memory::{check_flags, check_properties};
use crate::error::{Result, require};
use crate::objects::context::Context;
use crate::objects::image::{MAX_3D_SIDE, MAX_LAYERS, Shape};

/// Its texels are the largest, so its answers hold for every format.
const WIDEST_FORMAT: cl_image_format =
    cl_image_format { image_channel_order: CL_RGBA, image_channel_data_type: CL_FLOAT };

/// Without a format or a description, the answer holds for all.
pub fn get_info(
    _: Arc<Context>,
    properties: In<cl_mem_properties>,
    flags: cl_mem_flags,
    given_format: In<cl_image_format>,
    description: In<cl_image_desc>,
    name: cl_image_requirements_info_ext,
) -> Result<Info> {
    check_properties(properties, &[])?;
    check_flags(flags)?;
    let (format, description) = (given_format.read().unwrap_or(WIDEST_FORMAT), description.read());
    require(is_defined(&format), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)?;
    let shape = description.map(|description| shape_of(format, &description)).transpose()?;
    let limit = |axis: usize, has_axis: fn(&Shape) -> bool, for_all: usize| {
        require(shape.as_ref().is_none_or(has_axis), CL_INVALID_IMAGE_DESCRIPTOR)?;
        Ok((shape.map_or(for_all, |shape| shape.limits()[axis]) as cl_uint).info())
    };
    match name {
        CL_IMAGE_REQUIREMENTS_BASE_ADDRESS_ALIGNMENT_EXT
        | CL_IMAGE_REQUIREMENTS_ROW_PITCH_ALIGNMENT_EXT
        | CL_IMAGE_REQUIREMENTS_SLICE_PITCH_ALIGNMENT_EXT => {
            Ok(supported_format(ImageKind::Image2d, format)?.texel_bytes().info())
        }
        CL_IMAGE_REQUIREMENTS_SIZE_EXT => {
            let image = shape.zip(description).filter(|_| !given_format.is_null());
            let (shape, description) = image.ok_or(CL_INVALID_VALUE)?;
            Ok(shape.bytes_with(given_layout(shape, &description, true)?)?.info())
        }
        CL_IMAGE_REQUIREMENTS_MAX_WIDTH_EXT => limit(0, |_| true, MAX_3D_SIDE),
        CL_IMAGE_REQUIREMENTS_MAX_HEIGHT_EXT => limit(1, Shape::has_rows, MAX_3D_SIDE),
        CL_IMAGE_REQUIREMENTS_MAX_DEPTH_EXT => limit(2, |shape| shape.kind == ImageKind::Image3d, MAX_3D_SIDE),
        CL_IMAGE_REQUIREMENTS_MAX_ARRAY_SIZE_EXT => limit(2, Shape::is_array, MAX_LAYERS),
        _ => Err(CL_INVALID_VALUE),
    }
}
