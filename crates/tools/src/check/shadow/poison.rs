//! Tells which bytes the host has written, unseen.
//!
//! The host writes managed memory, mapped buffers and the results of libraries with plain stores. New memory is
//! therefore filled with a pattern, and a byte is only undefined while it still holds that.

use std::ops::Range;

use super::Shadow;
use super::byte_set::pieces;

/// A NaN as a float, and nearly the largest `int`.
const PATTERN: [u8; 4] = 0x7fb5_a9c3_u32.to_le_bytes();

fn byte_at(address: u64) -> u8 {
    PATTERN[address as usize % PATTERN.len()]
}

/// Puts the pattern into those bytes of a value whose bit is set.
pub fn blend(address: u64, value: u64, bytes: u64) -> u64 {
    let own = value.to_le_bytes();
    u64::from_le_bytes(std::array::from_fn(|index| {
        if bytes >> index & 1 != 0 { byte_at(address + index as u64) } else { own[index] }
    }))
}

/// # Safety
/// The range is writable, and holds nothing of value.
pub unsafe fn fill(range: Range<u64>) {
    let words = range.start.next_multiple_of(4).min(range.end)..(range.end & !3).max(range.start);
    // SAFETY: the caller's promise. Each address lies in the range, and those of the words are aligned.
    unsafe {
        for address in (range.start..words.start).chain(words.end..range.end) {
            (address as *mut u8).write(byte_at(address));
        }
        let count = words.end.saturating_sub(words.start) as usize / 4;
        std::slice::from_raw_parts_mut(words.start as *mut [u8; 4], count).fill(PATTERN);
    }
}

/// Takes the words that have lost their pattern for defined.
///
/// # Safety
/// The shadow's range is readable.
pub unsafe fn settle(shadow: &mut Shadow) {
    if shadow.undefined.is_empty() {
        return;
    }
    for piece in pieces(shadow.range.clone(), 64) {
        let count = piece.end - piece.start;
        let undefined = shadow.undefined.get(piece.start, count);
        if undefined == 0 {
            continue;
        }
        // SAFETY: the caller's promise.
        let bytes = unsafe { std::slice::from_raw_parts(piece.start as *const u8, count as usize) };
        let differs = |index: usize| u64::from(bytes[index] != byte_at(piece.start + index as u64)) << index;
        let is_untouched = piece.start % 4 == 0 && count == 64 && *bytes == *[PATTERN; 16].as_flattened();
        let changed = if is_untouched { 0 } else { (0..bytes.len()).map(differs).sum::<u64>() & undefined };
        // The last word of an array may be too short to tell, and then goes with those before it.
        let changed = changed | u64::from(changed != 0 && !piece.end.is_multiple_of(4)) << (count - 1);
        shadow.undefined.set(piece.start, count, undefined & !written_words(changed));
    }
}

/// Spreads each bit over its word. A lone word between written ones holds the pattern by chance.
fn written_words(changed: u64) -> u64 {
    let words = ((changed | changed >> 1 | changed >> 2 | changed >> 3) & 0x1111_1111_1111_1111) * 0xf;
    if words.count_zeros() == 4 { u64::MAX } else { words }
}
