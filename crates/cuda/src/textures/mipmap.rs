//! Arrays with levels of detail, each half as large as the one before.

use super::{ARRAYS, Array, Format};
use crate::context::Context;
use crate::error::*;
use crate::handles::{Handle, Handles};

pub static MIPMAPS: Handles<Mipmap> = Handles::new();

pub struct Mipmap {
    pub context: &'static Context,
    /// Arrays, from the largest.
    pub levels: Vec<Handle>,
}

impl Mipmap {
    /// Has at least one level, and ends at the latest with that of one texel.
    pub fn allocate(
        context: &'static Context,
        format: Format,
        extent: [u64; 3],
        levels: u32,
        flags: u32,
    ) -> Result<Self> {
        let halved_axes = if Array::has_layers(flags) { 2 } else { 3 };
        let longest = extent[..halved_axes].iter().fold(1, |longest, &side| side.max(longest));
        let mut mipmap = Self { context, levels: Vec::new() };
        for level in 0..levels.clamp(1, longest.ilog2() + 1) {
            let mut sides = extent;
            sides[..halved_axes].iter_mut().filter(|side| **side != 0).for_each(|side| *side = (*side >> level).max(1));
            let array = Array::allocate(context, format, sides, flags).inspect_err(|_| _ = mipmap.free())?;
            mipmap.levels.push(ARRAYS.insert(array));
        }
        Ok(mipmap)
    }

    pub fn free(&self) -> Result {
        self.levels.iter().try_for_each(|&level| Array::free(level))
    }
}
