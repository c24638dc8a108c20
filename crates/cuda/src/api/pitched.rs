//! CUDA's descriptions of memory with rows and slices.

use warploom_runtime::Pitched;

use super::prelude::*;

/// A `cudaExtent`. The width is in bytes.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Extent {
    pub width: u64,
    pub height: u64,
    pub depth: u64,
}

impl From<Extent> for [u64; 3] {
    fn from(extent: Extent) -> Self {
        [extent.width, extent.height, extent.depth]
    }
}

/// A `cudaPitchedPtr`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct PitchedPointer {
    pub address: Address,
    pub pitch: u64,
    pub width: u64,
    /// Rows in a slice.
    pub height: u64,
}

impl PitchedPointer {
    /// The box of `extent` whose first byte is at `[x, y, z]`.
    pub fn area(&self, [x, y, z]: [u64; 3], extent: Extent) -> Result<Pitched> {
        let has_one_slice = z == 0 && extent.depth <= 1;
        let has_one_row = has_one_slice && y == 0 && extent.height <= 1;
        if !has_one_row && x.saturating_add(extent.width) > self.pitch {
            return Err(cudaErrorInvalidPitchValue);
        }
        require(has_one_slice || y.saturating_add(extent.height) <= self.height)?;
        let slice_pitch = if has_one_slice { 0 } else { self.pitch.saturating_mul(self.height) };
        let steps = [x, y.saturating_mul(self.pitch), z.saturating_mul(slice_pitch)];
        let address = steps.into_iter().try_fold(self.address, u64::checked_add).ok_or(cudaErrorInvalidValue)?;
        Ok(Pitched { address, row_pitch: self.pitch, slice_pitch })
    }
}

/// One slice of rows that are `pitch` bytes apart.
pub fn plane(address: Address, pitch: u64) -> Pitched {
    Pitched { address, row_pitch: pitch, slice_pitch: 0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    const VOLUME: PitchedPointer = PitchedPointer { address: 1000, pitch: 16, width: 10, height: 4 };
    const BOX: Extent = Extent { width: 6, height: 2, depth: 2 };

    #[test]
    fn an_area_starts_at_its_position() {
        assert_eq!(VOLUME.area([2, 1, 3], BOX), Ok(Pitched { address: 1210, row_pitch: 16, slice_pitch: 64 }));
    }

    #[test]
    fn an_area_stays_within_rows_and_slices() {
        assert_eq!(VOLUME.area([11, 0, 0], BOX), Err(cudaErrorInvalidPitchValue));
        assert_eq!(VOLUME.area([0, 3, 0], BOX), Err(cudaErrorInvalidValue));
        assert_eq!(VOLUME.area([0, 0, u64::MAX], BOX), Err(cudaErrorInvalidValue));
    }
}
