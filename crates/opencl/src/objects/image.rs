//! What an image adds to a memory object: its geometry, and the descriptor that kernels read.

use opencl_sys::*;
use warploom_runtime::{Address, Copy3d, MemoryKind, Pitched};
use warploom_toolchain::opencl::{ImageDescriptor, ImageFormat, ImageKind};

use super::context::Context;
use super::region::{self, Extent};
use super::space::{LazyBlock, Space};
use crate::error::{Result, code_of, require};

pub const MAX_SIDE: usize = 32768;
pub const MAX_3D_SIDE: usize = 4096;
pub const MAX_LAYERS: usize = 2048;
pub const MAX_BUFFER_TEXELS: usize = 1 << 28;

const KINDS: [(cl_mem_object_type, ImageKind); 6] = [
    (CL_MEM_OBJECT_IMAGE1D, ImageKind::Image1d),
    (CL_MEM_OBJECT_IMAGE1D_BUFFER, ImageKind::Image1dBuffer),
    (CL_MEM_OBJECT_IMAGE1D_ARRAY, ImageKind::Image1dArray),
    (CL_MEM_OBJECT_IMAGE2D, ImageKind::Image2d),
    (CL_MEM_OBJECT_IMAGE2D_ARRAY, ImageKind::Image2dArray),
    (CL_MEM_OBJECT_IMAGE3D, ImageKind::Image3d),
];

pub fn kind_of(object_type: cl_mem_object_type) -> Option<ImageKind> {
    KINDS.iter().find(|(listed, _)| *listed == object_type).map(|&(_, kind)| kind)
}

/// An image's texels. Layers count as slices, also in an array of rows, and an unused dimension has size 1.
#[derive(Clone, Copy)]
pub struct Shape {
    pub kind: ImageKind,
    pub format: ImageFormat,
    pub size: [usize; 3],
}

impl Shape {
    pub fn object_type(&self) -> cl_mem_object_type {
        KINDS.iter().find(|(_, kind)| *kind == self.kind).map_or(0, |&(object_type, _)| object_type)
    }

    pub fn texel_bytes(&self) -> u64 {
        self.format.texel_bytes() as u64
    }

    pub fn has_rows(&self) -> bool {
        matches!(self.kind, ImageKind::Image2d | ImageKind::Image2dArray | ImageKind::Image3d)
    }

    pub fn is_array(&self) -> bool {
        matches!(self.kind, ImageKind::Image1dArray | ImageKind::Image2dArray)
    }

    pub fn has_slices(&self) -> bool {
        self.is_array() || self.kind == ImageKind::Image3d
    }

    pub fn limits(&self) -> [usize; 3] {
        match self.kind {
            ImageKind::Image1dBuffer => [MAX_BUFFER_TEXELS, 1, 1],
            ImageKind::Image3d => [MAX_3D_SIDE; 3],
            _ => [MAX_SIDE, MAX_SIDE, MAX_LAYERS],
        }
    }

    pub fn is_within_limits(&self) -> bool {
        self.size.iter().zip(self.limits()).all(|(&side, limit)| (1..=limit).contains(&side))
    }

    /// The image's size with these pitches.
    pub fn bytes_with(&self, layout: Pitched) -> Result<u64> {
        layout.slice_pitch.checked_mul(self.size[2] as u64).ok_or(CL_INVALID_IMAGE_SIZE)
    }

    /// Turns a count or position in texels into one in bytes.
    pub fn in_bytes(&self, [x, y, z]: [usize; 3]) -> Extent {
        [x * self.format.texel_bytes(), y, z].map(|count| count as u64)
    }
}

pub struct Image {
    pub shape: Shape,
    /// Its address is an offset, and so zero.
    pub texels: Pitched,
    /// One for each of the context's spaces.
    descriptors: Vec<LazyBlock>,
}

impl Image {
    pub fn new(context: &Context, shape: Shape, texels: Pitched) -> Self {
        Self { shape, texels, descriptors: context.spaces.iter().map(|_| LazyBlock::default()).collect() }
    }

    /// What a kernel is given for this image in `space`, where the texels are at `data`.
    pub fn descriptor(&self, space: &Space, data: Address) -> Result<Address> {
        self.descriptors[space.index].address(|| {
            let (Pitched { row_pitch, slice_pitch, .. }, Shape { format, size, .. }) = (self.texels, self.shape);
            let size = size.map(|side| side as u32);
            let bytes = ImageDescriptor { data, row_pitch, slice_pitch, size, format }.to_bytes();
            let block = space.allocate(MemoryKind::Device, bytes.len() as u64)?;
            // SAFETY: the block is new, and as long as `bytes`.
            unsafe { space.copy_now(Copy3d::linear(block.address, bytes.as_ptr() as Address, block.size)) }
                .map_err(code_of)?;
            Ok(block)
        })
    }

    /// Zero for an image without slices or layers.
    pub fn reported_slice_pitch(&self) -> usize {
        if self.shape.has_slices() { self.texels.slice_pitch as usize } else { 0 }
    }

    /// The box that a command's origin and region name, which must lie inside. Its address is an offset.
    pub fn region(&self, origin: [usize; 3], region: [usize; 3]) -> Result<(Pitched, Extent)> {
        // The program gives the layer of an array of rows as its second coordinate.
        let layers_last =
            |[x, y, z]: [usize; 3]| if self.shape.kind == ImageKind::Image1dArray { [x, z, y] } else { [x, y, z] };
        let (origin, region) = (layers_last(origin), layers_last(region));
        let fits = |axis: usize| region[axis] > 0 && origin[axis].saturating_add(region[axis]) <= self.shape.size[axis];
        require((0..3).all(fits), CL_INVALID_VALUE)?;
        Ok((region::shifted(self.texels, self.shape.in_bytes(origin))?, self.shape.in_bytes(region)))
    }
}
