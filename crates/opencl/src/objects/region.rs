//! Boxes of bytes: the geometry of rectangular and image transfers.

use opencl_sys::*;
use warploom_runtime::{Address, Copy3d, Pitched};

use crate::error::{Result, require};

/// Bytes in a row, rows, slices.
pub type Extent = [u64; 3];

/// A box of `extent` at `address`. A pitch of zero stands for the tightest one.
pub fn pitched(address: Address, [width, height, _]: Extent, row_pitch: usize, slice_pitch: usize) -> Result<Pitched> {
    let at_least = |given: usize, least: Option<u64>| match given as u64 {
        0 => least.ok_or(CL_INVALID_VALUE),
        given => least.filter(|&least| given >= least).map(|_| given).ok_or(CL_INVALID_VALUE),
    };
    let row_pitch = at_least(row_pitch, Some(width))?;
    Ok(Pitched { address, row_pitch, slice_pitch: at_least(slice_pitch, row_pitch.checked_mul(height))? })
}

/// `base`, moved by bytes, rows and slices.
pub fn shifted(base: Pitched, origin: [u64; 3]) -> Result<Pitched> {
    let mut steps = origin.into_iter().zip([1, base.row_pitch, base.slice_pitch]);
    let address =
        steps.try_fold(base.address, |address, (count, pitch)| address.checked_add(count.checked_mul(pitch)?));
    Ok(Pitched { address: address.ok_or(CL_INVALID_VALUE)?, ..base })
}

/// The first address of each row, in rising order.
pub fn rows(place: Pitched, [_, height, depth]: Extent) -> impl Iterator<Item = Address> {
    (0..depth).flat_map(move |z| (0..height).map(move |y| place.row(y, z)))
}

/// Refuses a copy whose source and target share a byte.
pub fn require_disjoint(copy: &Copy3d) -> Result {
    require(!overlaps(copy), CL_MEM_COPY_OVERLAP)
}

fn overlaps(&Copy3d { to, from, extent }: &Copy3d) -> bool {
    let ends_before = |one: Pitched, other: Pitched| {
        one.span(extent).is_some_and(|span| one.address.saturating_add(span) <= other.address)
    };
    if ends_before(to, from) || ends_before(from, to) {
        return false;
    }
    let mut sources = rows(from, extent).peekable();
    rows(to, extent).any(|target| {
        while sources.next_if(|source| source + extent[0] <= target).is_some() {}
        sources.peek().is_some_and(|&source| source < target + extent[0])
    })
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn overlap_agrees_with_a_comparison_of_all_bytes() {
        let mut random = fastrand::Rng::with_seed(2);
        let mut overlapping = 0;
        for _ in 0..3000 {
            let extent = [(); 3].map(|()| random.u64(1..4));
            let [to, from] = [(); 2].map(|()| {
                let row_pitch = extent[0] as usize + random.usize(..6);
                let slice_pitch = row_pitch * (extent[1] as usize + random.usize(..3));
                pitched(random.u64(..60), extent, row_pitch, slice_pitch).unwrap()
            });
            let bytes = |place| rows(place, extent).flat_map(|row| row..row + extent[0]).collect::<HashSet<_>>();
            let copy = Copy3d { to, from, extent };
            assert_eq!(overlaps(&copy), !bytes(to).is_disjoint(&bytes(from)), "{copy:?}");
            overlapping += usize::from(overlaps(&copy));
        }
        assert!((500..2500).contains(&overlapping));
    }

    #[test]
    fn short_pitches_and_overflow_are_refused() {
        assert_eq!(pitched(8, [4, 3, 2], 0, 0), Ok(Pitched { address: 8, row_pitch: 4, slice_pitch: 12 }));
        assert_eq!(pitched(8, [4, 3, 2], 3, 0), Err(CL_INVALID_VALUE));
        assert_eq!(pitched(8, [4, 3, 2], 5, 14), Err(CL_INVALID_VALUE));
        assert_eq!(pitched(8, [4, 3, 2], usize::MAX, 0), Err(CL_INVALID_VALUE));
        assert_eq!(shifted(Pitched::linear(8, 4), [0, u64::MAX / 2, 0]), Err(CL_INVALID_VALUE));
    }
}
