//! Arrays. Their texels lie row by row in ordinary device memory.

use warploom_runtime::{Address, MemoryKind, Pitched};

use super::{Format, Texels};
use crate::context::Context;
use crate::error::*;
use crate::handles::{Handle, Handles};
use crate::memory::{Released, allocate};

const LAYERED: u32 = 0x01;
const CUBEMAP: u32 = 0x04;
const ALL_FLAGS: u32 = 0x0f;
const CUBE_FACES: u64 = 6;

pub static ARRAYS: Handles<Array> = Handles::new();

pub struct Array {
    pub context: &'static Context,
    pub texels: Texels,
    /// As it was asked for, with zero for an axis that the array lacks.
    pub extent: [u64; 3],
    pub flags: u32,
}

impl Array {
    pub fn allocate(context: &'static Context, format: Format, extent: [u64; 3], flags: u32) -> Result<Self> {
        let ([width, height, depth], is_layered) = (extent, flags & LAYERED != 0);
        require(flags & !ALL_FLAGS == 0 && width != 0)?;
        require(if is_layered { depth != 0 } else { height != 0 || depth == 0 })?;
        let has_faces = depth == CUBE_FACES || (is_layered && depth.is_multiple_of(CUBE_FACES));
        require(flags & CUBEMAP == 0 || (width == height && has_faces))?;
        let row_pitch = width.saturating_mul(format.texel_bytes()?);
        let size = extent.map(|side| side.max(1));
        let area = Pitched { address: 0, row_pitch, slice_pitch: row_pitch.saturating_mul(size[1]) };
        let mut texels = Texels { area, size, format, is_cube: flags & CUBEMAP != 0 };
        texels.area.address = allocate(context, MemoryKind::Device, texels.span()?, 0)?;
        Ok(Self { context, texels, extent, flags })
    }

    pub fn free(handle: Handle) -> Result {
        Released::take(ARRAYS.remove(handle)?.address(), &[MemoryKind::Device])?.free_when_idle()
    }

    /// Whether the third axis counts layers or faces.
    pub fn has_layers(flags: u32) -> bool {
        flags & (LAYERED | CUBEMAP) != 0
    }

    pub fn address(&self) -> Address {
        self.texels.area.address
    }

    /// The box of `extent` at `position`. Both count bytes along a row.
    pub fn area(&self, position: [u64; 3], extent: [u64; 3]) -> Result<Pitched> {
        let Texels { area, size: [_, height, depth], .. } = self.texels;
        let limits = [area.row_pitch, height, depth];
        require((0..3).all(|axis| position[axis].saturating_add(extent[axis]) <= limits[axis]))?;
        Ok(Pitched { address: area.row(position[1], position[2]) + position[0], ..area })
    }
}
