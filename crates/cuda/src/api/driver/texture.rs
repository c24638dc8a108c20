//! Arrays, texture objects and surface objects, as the driver API describes them.

use super::{in_context, in_context_v2};
use crate::api::array::cudaMalloc3DArray;
use crate::api::node::given;
use crate::api::pitched::Extent;
use crate::api::prelude::*;
use crate::api::texture::{ARRAY, Resource, cudaCreateSurfaceObject, cudaCreateTextureObject};
use crate::textures::{FLOAT, Format, Object, SIGNED, Sampler, UNSIGNED};

const READ_AS_INTEGER: u32 = 0x01;
const NORMALIZED_COORDINATES: u32 = 0x02;
const SRGB: u32 = 0x10;

/// A `CUarray_format` and a number of channels.
#[derive(Clone, Copy)]
#[repr(C)]
struct Channels {
    code: u32,
    count: u32,
}

impl Channels {
    fn format(self) -> Result<Format> {
        let (kind, bits) = match self.code {
            0x01..=0x03 => (UNSIGNED, 8 << (self.code - 0x01)),
            0x08..=0x0a => (SIGNED, 8 << (self.code - 0x08)),
            0x10 | 0x20 => (FLOAT, self.code),
            _ => return Err(cudaErrorInvalidValue),
        };
        require(self.count <= 4)?;
        Ok(Format { bits: [0, 1, 2, 3].map(|channel| if channel < self.count { bits } else { 0 }), kind })
    }
}

/// A `CUDA_ARRAY_DESCRIPTOR`.
#[repr(C)]
struct Shape2d {
    width: u64,
    height: u64,
    channels: Channels,
}

/// A `CUDA_ARRAY3D_DESCRIPTOR`.
#[repr(C)]
struct Shape3d {
    extent: Extent,
    channels: Channels,
    flags: u32,
}

/// The start of a `CUDA_RESOURCE_DESC`. Each member of its union is a start of these fields.
#[repr(C)]
struct DriverResource {
    kind: u32,
    array_or_address: u64,
    channels: Channels,
    bytes_or_width: u64,
    height: u64,
    pitch: u64,
}

impl DriverResource {
    fn convert(&self) -> Result<Resource> {
        let &Self { kind, array_or_address, channels, bytes_or_width, height, pitch } = self;
        let format = if kind == ARRAY { Format::default() } else { channels.format()? };
        Ok(Resource { kind, array_or_address, format, bytes_or_width, height, pitch })
    }
}

/// The start of a `CUDA_TEXTURE_DESC`.
#[repr(C)]
struct DriverSampler {
    address_modes: [u32; 3],
    filter: u32,
    flags: u32,
    levels_of_detail: [u32; 5],
    border: [f32; 4],
}

#[apply(in_context_v2)]
fn cuArrayCreate(array: Out<Handle>, shape: Option<&Shape2d>) -> Result {
    let &Shape2d { width, height, channels } = given(shape)?;
    cuArray3DCreate(array, Some(&Shape3d { extent: Extent { width, height, depth: 0 }, channels, flags: 0 }))
}

#[apply(in_context_v2)]
fn cuArray3DCreate(array: Out<Handle>, shape: Option<&Shape3d>) -> Result {
    let shape = given(shape)?;
    cudaMalloc3DArray(array, Some(&shape.channels.format()?), shape.extent, shape.flags)
}

#[apply(in_context)]
fn cuTexObjectCreate(
    object: Out<Object>,
    resource: Option<&DriverResource>,
    sampler: Option<&DriverSampler>,
    view: Address,
) -> Result {
    let (resource, &DriverSampler { address_modes, filter, flags, border, .. }) =
        (given(resource)?.convert()?, given(sampler)?);
    // Integers of 32 bits are never turned into floats.
    let read_mode = (flags & READ_AS_INTEGER == 0 && resource.texels()?.format.channel_bytes() < 4).into();
    let (is_srgb, is_normalized) = (flags & SRGB, flags & NORMALIZED_COORDINATES);
    let sampler = Sampler { address_modes, filter, read_mode, is_srgb, border, is_normalized, ..Sampler::default() };
    cudaCreateTextureObject(object, Some(&resource), Some(&sampler), view)
}

#[apply(in_context)]
fn cuSurfObjectCreate(object: Out<Object>, resource: Option<&DriverResource>) -> Result {
    cudaCreateSurfaceObject(object, Some(&given(resource)?.convert()?))
}
