//! Texture and surface objects. Each is the address of a descriptor in device memory.

use std::sync::LazyLock;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use warploom_runtime::{Address, MemoryKind, Pitched};

use super::Format;
use crate::context::Context;
use crate::error::*;
use crate::memory::{Released, allocate, locate};
use crate::transfer::upload;

const WRAP: u32 = 0;
const CLAMP: u32 = 1;
const MIRROR: u32 = 2;
const BORDER: u32 = 3;
const LINEAR_FILTER: u32 = 1;
const READ_NORMALIZED: u32 = 1;

/// The device of each live object.
pub static OBJECTS: LazyLock<Mutex<FxHashMap<Object, i32>>> = LazyLock::new(Mutex::default);

/// The memory that an object reads.
#[derive(Clone, Copy)]
pub struct Texels {
    pub area: Pitched,
    /// In texels, and at least 1 along each axis.
    pub size: [u64; 3],
    pub format: Format,
    pub is_cube: bool,
}

impl Texels {
    /// Kernels reach a texel by an offset of 32 bits.
    pub(super) fn span(&self) -> Result<u64> {
        let [width, height, depth] = self.size;
        let span = self.area.span([width.saturating_mul(self.format.texel_bytes()?), height, depth]);
        span.filter(|&span| span <= u32::MAX.into() && width <= i32::MAX as u64).ok_or(cudaErrorInvalidValue)
    }
}

/// The start of a `cudaTextureDesc`. The rest asks for finer sampling, which is left out.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Sampler {
    pub address_modes: [u32; 3],
    pub filter: u32,
    pub read_mode: u32,
    pub is_srgb: u32,
    pub border: [f32; 4],
    pub is_normalized: u32,
    pub anisotropy: u32,
    pub level_choice: LevelChoice,
}

/// How a level of detail is chosen.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct LevelChoice {
    filter: u32,
    bias: f32,
    limits: [f32; 2],
}

impl Sampler {
    fn check(&self, format: Format) -> Result {
        require(self.address_modes.iter().all(|&mode| mode <= BORDER))?;
        require(self.filter <= LINEAR_FILTER && self.read_mode <= READ_NORMALIZED)?;
        match (format.is_float(), self.read_mode == READ_NORMALIZED) {
            _ if self.is_srgb != 0 => Err(cudaErrorNotSupported),
            (false, true) if format.channel_bytes() == 4 => Err(cudaErrorInvalidNormSetting),
            (false, false) if self.filter == LINEAR_FILTER => Err(cudaErrorInvalidFilterSetting),
            _ => Ok(()),
        }
    }
}

/// `__wl_image` in the headers. Built programs hold this layout. An object has one for each level of detail.
#[repr(C)]
struct Descriptor {
    texels: Address,
    size: [u32; 3],
    strides: [u32; 3],
    channels: u32,
    channel_bytes: u32,
    kind: u32,
    largest: f32,
    address_modes: [u32; 3],
    is_linear: u32,
    is_normalized: u32,
    border: [f32; 4],
    last_level: u32,
    level_choice: LevelChoice,
}

impl Descriptor {
    fn new(Texels { area, size, format, is_cube }: Texels, sampler: Sampler, last_level: u32) -> Self {
        let repeats = sampler.is_normalized != 0 && !is_cube;
        Self {
            texels: area.address,
            size: size.map(|side| side as u32),
            strides: [format.channels() * format.channel_bytes(), area.row_pitch as u32, area.slice_pitch as u32],
            channels: format.channels(),
            channel_bytes: format.channel_bytes(),
            kind: format.kind,
            largest: format.largest(),
            address_modes: sampler.address_modes.map(|mode| match mode {
                WRAP | MIRROR if !repeats => CLAMP,
                kept => kept,
            }),
            is_linear: sampler.filter,
            is_normalized: (repeats || is_cube).into(),
            border: sampler.border,
            last_level,
            level_choice: sampler.level_choice,
        }
    }
}

/// A `cudaTextureObject_t` or a `cudaSurfaceObject_t`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Object(pub Address);

impl Object {
    pub fn create(context: &Context, texels: Texels, sampler: Sampler) -> Result<Self> {
        Self::with_levels(context, &[texels], sampler)
    }

    pub fn with_levels(context: &Context, levels: &[Texels], sampler: Sampler) -> Result<Self> {
        let describe = |&texels: &Texels| {
            let (start, span) = (texels.area.address, texels.span()?);
            require(span != 0 && locate(start)?.is_some_and(|(_, found)| found.covers(start, span)))?;
            sampler.check(texels.format).map(|()| Descriptor::new(texels, sampler, levels.len() as u32 - 1))
        };
        let descriptors = levels.iter().map(describe).collect::<Result<Box<[_]>>>()?;
        // A checker would take device memory for the program's own, and report a bound reference as a leak.
        let kind = if context.device.is_checked() { MemoryKind::Pinned } else { MemoryKind::Device };
        let object = Self(allocate(context, kind, size_of_val(&*descriptors) as u64, 0)?);
        OBJECTS.lock().insert(object, context.ordinal);
        upload(context, object.0, &*descriptors)?;
        Ok(object)
    }

    /// Waits for the kernels that may use it. A null object is ignored.
    pub fn destroy(self) -> Result {
        if self.0 == 0 {
            return Ok(());
        }
        OBJECTS.lock().remove(&self).ok_or(cudaErrorInvalidValue)?;
        Released::take(self.0, &[MemoryKind::Device, MemoryKind::Pinned])?.free_when_idle()
    }
}
