//! What a texel consists of.

use crate::error::*;

pub const SIGNED: u32 = 0;
pub const UNSIGNED: u32 = 1;
pub const FLOAT: u32 = 2;

/// A `cudaChannelFormatDesc`.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Format {
    pub bits: [u32; 4],
    pub kind: u32,
}

impl Format {
    pub fn channels(self) -> u32 {
        self.bits.iter().take_while(|&&bits| bits != 0).count() as u32
    }

    pub fn channel_bytes(self) -> u32 {
        self.bits[0] / 8
    }

    pub fn is_float(self) -> bool {
        self.kind == FLOAT
    }

    /// The value of an integer channel that is read as 1.0.
    pub fn largest(self) -> f32 {
        ((1u64 << (self.bits[0] - u32::from(self.kind == SIGNED))) - 1) as f32
    }

    /// Fails unless there are 1, 2 or 4 channels of one size that suits their kind.
    pub fn texel_bytes(self) -> Result<u64> {
        let (used, unused) = self.bits.split_at(self.channels() as usize);
        let is_valid = matches!(used.len(), 1 | 2 | 4)
            && matches!((self.kind, used[0]), (SIGNED | UNSIGNED, 8) | (SIGNED | UNSIGNED | FLOAT, 16 | 32))
            && used.iter().all(|&bits| bits == used[0])
            && unused.iter().all(|&bits| bits == 0);
        is_valid.then(|| (self.channels() * self.channel_bytes()).into()).ok_or(cudaErrorInvalidChannelDescriptor)
    }
}
