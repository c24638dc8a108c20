//! Copies and fills, on all cores once they are large.

use std::ops::Range;
use std::sync::LazyLock;

use warploom_runtime::{Copy3d, Fill3d, Pitched};

use crate::arch::{self, CACHE_LINE_BYTES};
use crate::executor::{Chunks, Demand, Order, Team};
use crate::machine;

/// The unit in which threads share a transfer. One piece takes about as long as a hand-over.
const PIECE_BYTES: u64 = 128 << 10;
/// A multiple of every pattern's length.
const TILE_BYTES: usize = 4096;

/// A transfer this large would only push everything else, and its own start, out of the caches.
static STREAMING_BYTES: LazyLock<u64> = LazyLock::new(|| machine::cache_bytes().clamp(4 << 20, 64 << 20) / 2);

pub fn demand(extent: [u64; 3]) -> Demand {
    if volume(extent) <= PIECE_BYTES { Demand::Instant } else { Demand::Computes }
}

/// # Safety
/// Both boxes are valid memory.
pub unsafe fn copy(team: &Team, threads: u32, Copy3d { to, from, extent }: Copy3d) {
    let extent = join_rows(extent, &[to, from]);
    let span = |place: Pitched| place.address..place.address.saturating_add(place.span(extent).unwrap_or(u64::MAX));
    let overlaps = span(to).start < span(from).end && span(from).start < span(to).end;
    let streams = !overlaps && volume(extent) >= *STREAMING_BYTES;
    for_each_run(team, if overlaps { 1 } else { threads }, extent, |[y, z], columns| {
        let [to, from] = [to, from].map(|place| (place.row(y, z) + columns.start) as *mut u8);
        let bytes = (columns.end - columns.start) as usize;
        let lines = if streams { whole_lines(to, bytes) } else { 0..0 };
        // SAFETY: the run lies in both boxes, and `lines` in the run.
        unsafe {
            to.copy_from(from, lines.start);
            arch::stream_lines(
                to.add(lines.start),
                from.add(lines.start),
                CACHE_LINE_BYTES,
                lines.len() / CACHE_LINE_BYTES,
            );
            to.add(lines.end).copy_from(from.add(lines.end), bytes - lines.end);
        }
    });
}

/// # Safety
/// The box is valid memory.
pub unsafe fn fill(team: &Team, threads: u32, Fill3d { to, extent, pattern }: &Fill3d) {
    let extent = join_rows(*extent, &[*to]);
    let tile_bytes = TILE_BYTES.min(extent[0] as usize);
    // A tile starts at any place within the pattern.
    let tiles = pattern.repeat(tile_bytes / pattern.len() + 2);
    let only_byte = Some(pattern[0]).filter(|&first| pattern.iter().all(|&byte| byte == first));
    let streams = pattern.len() <= CACHE_LINE_BYTES && volume(extent) >= *STREAMING_BYTES;
    for_each_run(team, threads, extent, |[y, z], columns| {
        let run = (to.row(y, z) + columns.start) as *mut u8;
        let bytes = (columns.end - columns.start) as usize;
        let tile_at = |offset: usize| tiles[(columns.start as usize + offset) % pattern.len()..].as_ptr();
        let lines = if streams { whole_lines(run, bytes) } else { 0..0 };
        // SAFETY: the run lies in the box, and a tile is at least as long as what is read of it.
        unsafe {
            arch::stream_lines(run.add(lines.start), tile_at(lines.start), 0, lines.len() / CACHE_LINE_BYTES);
            for rest in [0..lines.start, lines.end..bytes] {
                if let Some(byte) = only_byte {
                    run.add(rest.start).write_bytes(byte, rest.len());
                    continue;
                }
                for offset in rest.clone().step_by(TILE_BYTES) {
                    run.add(offset).copy_from_nonoverlapping(tile_at(offset), TILE_BYTES.min(rest.end - offset));
                }
            }
        }
    });
}

fn volume(extent: [u64; 3]) -> u64 {
    extent.into_iter().fold(1, u64::saturating_mul)
}

/// Makes one row of a box whose rows and slices follow one another without a gap.
fn join_rows(extent @ [width, height, depth]: [u64; 3], places: &[Pitched]) -> [u64; 3] {
    let is_dense = |place: &Pitched| {
        (height == 1 || place.row_pitch == width) && (depth == 1 || place.slice_pitch == width * height)
    };
    if places.iter().all(is_dense) { [volume(extent), 1, 1] } else { extent }
}

/// The offsets, within `bytes` from `start`, of the cache lines that lie wholly inside.
fn whole_lines(start: *mut u8, bytes: usize) -> Range<usize> {
    let first = start.align_offset(CACHE_LINE_BYTES).min(bytes);
    first..bytes - (bytes - first) % CACHE_LINE_BYTES
}

/// Calls `visit` with a row and a range of its columns, until the box is covered.
fn for_each_run(team: &Team, threads: u32, extent: [u64; 3], visit: impl Fn([u64; 2], Range<u64>) + Sync) {
    let [width, height, _] = extent;
    let visit_bytes = |Range { mut start, end }: Range<u64>| {
        while start < end {
            let (row, column) = (start / width, start % width);
            let bytes = (width - column).min(end - start);
            visit([row % height, row / height], column..column + bytes);
            start += bytes;
        }
    };
    let bytes = volume(extent);
    if threads == 1 || bytes <= PIECE_BYTES {
        return visit_bytes(0..bytes);
    }
    let chunks = Chunks::new(0..bytes.div_ceil(PIECE_BYTES), threads, Order::Any);
    team.spread(chunks.useful_threads(), &|| {
        chunks
            .adaptive()
            .for_each(|pieces| visit_bytes(pieces.start * PIECE_BYTES..bytes.min(pieces.end * PIECE_BYTES)));
    });
}
