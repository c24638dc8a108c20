//! A set of the bytes of one page.

use std::ops::Range;

pub const PAGE_BYTES: u64 = 4096;
const WORDS: usize = PAGE_BYTES as usize / 64;

/// Bytes are named by their address, of which only the offset in the page counts.
#[derive(Clone, Default)]
pub struct ByteSet {
    /// The words that are not empty.
    any: u64,
    /// Absent while each word is empty or full.
    words: Option<Box<[u64; WORDS]>>,
}

/// The first so many bits.
#[inline(always)]
pub fn ones(count: u64) -> u64 {
    u64::MAX >> (64 - count)
}

/// Cuts a range where multiples of `unit` lie.
pub fn pieces(range: Range<u64>, unit: u64) -> impl Iterator<Item = Range<u64>> {
    let piece = move |start: u64| (start < range.end).then(|| start..range.end.min((start / unit + 1) * unit));
    std::iter::successors(piece(range.start), move |last| piece(last.end))
}

impl ByteSet {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.any == 0
    }

    #[inline(always)]
    fn word(&self, index: usize) -> u64 {
        self.words.as_ref().map_or((self.any >> index & 1).wrapping_neg(), |words| words[index])
    }

    /// A bit for each of `count` bytes, which lie within an aligned run of 64.
    #[inline(always)]
    pub fn get(&self, address: u64, count: u64) -> u64 {
        self.word(address as usize / 64 % WORDS) >> (address % 64) & ones(count)
    }

    /// The reverse of [`ByteSet::get`].
    #[inline(always)]
    pub fn set(&mut self, address: u64, count: u64, bits: u64) {
        let index = address as usize / 64 % WORDS;
        let word = self.word(index) & !(ones(count) << (address % 64)) | (bits & ones(count)) << (address % 64);
        if self.words.is_none() && word != 0 && word != u64::MAX {
            self.spell_out();
        }
        if let Some(words) = &mut self.words {
            words[index] = word;
        }
        self.any = self.any & !(1 << index) | u64::from(word != 0) << index;
    }

    #[cold]
    fn spell_out(&mut self) {
        self.words = Some(Box::new(std::array::from_fn(|index| self.word(index))));
    }

    pub fn fill(&mut self, range: Range<u64>, is_member: bool) {
        let bits = u64::from(is_member).wrapping_neg();
        if range.end - range.start == PAGE_BYTES {
            *self = ByteSet { any: bits, words: None };
        } else {
            pieces(range, 64).for_each(|piece| self.set(piece.start, piece.end - piece.start, bits));
        }
    }

    /// The first member in the range.
    pub fn find(&self, range: Range<u64>) -> Option<u64> {
        pieces(range, 64).find_map(|piece| {
            let bits = self.get(piece.start, piece.end - piece.start);
            (bits != 0).then(|| piece.start + u64::from(bits.trailing_zeros()))
        })
    }

    /// The runs of members in the range. None crosses a multiple of 64.
    pub fn runs(&self, range: Range<u64>) -> impl Iterator<Item = Range<u64>> {
        pieces(range, 64).flat_map(|piece| {
            let mut bits = self.get(piece.start, piece.end - piece.start);
            std::iter::from_fn(move || {
                let first = (bits != 0).then(|| u64::from(bits.trailing_zeros()))?;
                let count = u64::from((bits >> first).trailing_ones());
                bits &= !(ones(count) << first);
                Some(piece.start + first..piece.start + first + count)
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_an_array_of_flags() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut set, mut flags) = (ByteSet::default(), [false; PAGE_BYTES as usize]);
        let mut range = || {
            let unit = [1, 64, PAGE_BYTES][random.usize(..3)];
            let [a, b] = [(); 2].map(|()| random.u64(0..=PAGE_BYTES / unit) * unit);
            a.min(b)..a.max(b)
        };
        for round in 0..300 {
            let (changed, asked) = (range(), range());
            set.fill(changed.clone(), round % 2 == 0);
            changed.for_each(|byte| flags[byte as usize] = round % 2 == 0);
            let members = Vec::from_iter(asked.clone().filter(|&byte| flags[byte as usize]));
            assert_eq!(set.find(asked.clone()), members.first().copied());
            assert_eq!(Vec::from_iter(set.runs(asked).flatten()), members);
            assert_eq!(set.is_empty(), !flags.contains(&true));
        }
    }
}
