//! Which blocks of a large grid a tool sees when it asks for a sample.

use std::ops::Range;

/// Enough to keep a few cores busy. It is the same on every machine, and so are the counts.
const STRETCH_BLOCKS: u64 = 4;
/// 2^64 divided by the golden ratio. Its multiples fall in step with no grid's width.
const GOLDEN_STEP: u64 = 0x9e37_79b9_7f4a_7c15;

/// One short stretch from each of several equal parts of the grid, in ascending order. `wanted` is below `blocks`.
pub fn stretches(blocks: u64, wanted: u64) -> impl Iterator<Item = Range<u64>> {
    let parts = wanted.div_ceil(STRETCH_BLOCKS);
    let share = |whole: u64, part: u64, of: u128| (u128::from(whole) * u128::from(part) / of) as u64;
    (0..parts).map(move |part| {
        let [taken_before, taken] = [part, part + 1].map(|part| share(wanted, part, parts.into()));
        let [start, end] = [taken_before, taken].map(|taken| share(blocks, taken, wanted.into()));
        let length = taken - taken_before;
        let start = start + share(end - start - length + 1, (part + 1).wrapping_mul(GOLDEN_STEP), 1 << 64);
        start..start + length
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stretches_ascend_within_the_grid_and_hold_the_wanted_count() {
        for (blocks, wanted) in (2..60).chain([1 << 20, u64::MAX]).flat_map(|n| (1..n.min(70)).map(move |k| (n, k))) {
            let edges: Vec<_> = stretches(blocks, wanted).flat_map(|stretch| [stretch.start, stretch.end]).collect();
            assert!(edges.is_sorted() && edges[edges.len() - 1] <= blocks, "{wanted} of {blocks}");
            assert_eq!(edges.chunks(2).map(|ends| ends[1] - ends[0]).sum::<u64>(), wanted);
        }
    }
}
