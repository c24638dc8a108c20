//! Arrays, texture objects and surface objects, as the driver API describes them.

use super::{in_context, in_context_v2};
use crate::api::array::{cudaMalloc3DArray, cudaMallocMipmappedArray};
use crate::api::node::given;
use crate::api::pitched::Extent;
use crate::api::prelude::*;
use crate::api::texture::{ARRAY, MIPMAP, Resource, cudaCreateSurfaceObject, cudaCreateTextureObject};
use crate::textures::{ARRAYS, FLOAT, Format, LevelChoice, MIPMAPS, Object, SIGNED, Sampler, UNSIGNED};

const READ_AS_INTEGER: u32 = 0x01;
const NORMALIZED_COORDINATES: u32 = 0x02;
const SRGB: u32 = 0x10;

/// A `CUarray_format` and a number of channels.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Channels {
    pub code: u32,
    pub count: u32,
}

impl Channels {
    pub fn of(format: Format) -> Self {
        let code = match format.kind {
            FLOAT => format.bits[0],
            kind => format.channel_bytes().ilog2() + if kind == SIGNED { 0x08 } else { 0x01 },
        };
        Self { code, count: format.channels() }
    }

    pub fn format(self) -> Result<Format> {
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
pub struct Shape2d {
    pub width: u64,
    pub height: u64,
    pub channels: Channels,
}

/// A `CUDA_ARRAY3D_DESCRIPTOR`.
#[repr(C)]
struct Shape3d {
    extent: Extent,
    channels: Channels,
    flags: u32,
}

/// The start of a `CUDA_RESOURCE_DESC`. Each member of its union is a start of these fields.
#[derive(Default)]
#[repr(C)]
pub struct DriverResource {
    pub kind: u32,
    pub array_or_address: u64,
    pub channels: Channels,
    pub bytes_or_width: u64,
    pub height: u64,
    pub pitch: u64,
}

impl DriverResource {
    fn convert(&self) -> Result<Resource> {
        let &Self { kind, array_or_address, channels, bytes_or_width, height, pitch } = self;
        let format = if matches!(kind, ARRAY | MIPMAP) { Format::default() } else { channels.format()? };
        Ok(Resource { kind, array_or_address, format, bytes_or_width, height, pitch })
    }
}

/// The start of a `CUDA_TEXTURE_DESC`.
#[derive(Default)]
#[repr(C)]
pub struct DriverSampler {
    pub address_modes: [u32; 3],
    pub filter: u32,
    pub flags: u32,
    anisotropy: u32,
    level_choice: LevelChoice,
    pub border: [f32; 4],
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
fn cuMipmappedArrayCreate(mipmap: Out<Handle>, shape: Option<&Shape3d>, levels: u32) -> Result {
    let shape = given(shape)?;
    cudaMallocMipmappedArray(mipmap, Some(&shape.channels.format()?), shape.extent, levels, shape.flags)
}

#[apply(in_context_v2)]
fn cuArrayGetDescriptor(shape: Out<Shape2d>, array: Handle) -> Result {
    let array = ARRAYS.get(array)?;
    shape.set(Shape2d { width: array.extent[0], height: array.extent[1], channels: Channels::of(array.texels.format) })
}

#[apply(in_context_v2)]
fn cuArray3DGetDescriptor(shape: Out<Shape3d>, array: Handle) -> Result {
    let array = ARRAYS.get(array)?;
    let ([width, height, depth], channels) = (array.extent, Channels::of(array.texels.format));
    shape.set(Shape3d { extent: Extent { width, height, depth }, channels, flags: array.flags })
}

#[apply(in_context)]
pub fn cuTexObjectCreate(
    object: Out<Object>,
    resource: Option<&DriverResource>,
    sampler: Option<&DriverSampler>,
    view: Address,
) -> Result {
    let &DriverSampler { address_modes, filter, flags, anisotropy, level_choice, border } = given(sampler)?;
    let resource = given(resource)?.convert()?;
    let texels = match resource.kind {
        MIPMAP => ARRAYS.get(MIPMAPS.get(Handle(resource.array_or_address as usize))?.levels[0])?.texels,
        _ => resource.texels()?,
    };
    // Integers of 32 bits are never turned into floats.
    let read_mode = (flags & READ_AS_INTEGER == 0 && texels.format.channel_bytes() < 4).into();
    let (is_srgb, is_normalized) = (flags & SRGB, flags & NORMALIZED_COORDINATES);
    let sampler =
        Sampler { address_modes, filter, read_mode, is_srgb, border, is_normalized, anisotropy, level_choice };
    cudaCreateTextureObject(object, Some(&resource), Some(&sampler), view)
}

#[apply(in_context)]
fn cuSurfObjectCreate(object: Out<Object>, resource: Option<&DriverResource>) -> Result {
    cudaCreateSurfaceObject(object, Some(&given(resource)?.convert()?))
}
