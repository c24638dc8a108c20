//! What the checker knows of memory, a page at a time.

pub mod byte_set;
pub mod footprint;
pub mod object;
pub mod poison;
pub mod table;

use std::ops::Range;

use super::race::Cell;
use byte_set::ByteSet;

/// The part of an array that lies in one page.
pub struct Shadow {
    pub range: Range<u64>,
    /// The bytes that nothing has written.
    pub undefined: ByteSet,
    /// Empty until the launch first comes here. They start at a multiple of the widest access.
    cells: Vec<Cell>,
    /// A cell stands for as many bytes as the narrowest access so far has moved. This is their logarithm.
    shift: u32,
}

const WIDEST_ACCESS: u64 = 64;

impl Shadow {
    pub fn new(range: Range<u64>) -> Shadow {
        Shadow { range, undefined: ByteSet::default(), cells: Vec::new(), shift: u32::MAX }
    }

    pub fn forget_accesses(&mut self) {
        self.cells.clear();
        self.shift = u32::MAX;
    }

    fn first_address(&self) -> u64 {
        self.range.start & !(WIDEST_ACCESS - 1)
    }

    /// Makes the cells narrow enough for accesses of this size.
    #[inline(always)]
    pub fn refine(&mut self, bytes: u64) {
        if bytes.ilog2() < self.shift {
            self.split_cells(bytes.ilog2());
        }
    }

    #[inline(never)]
    fn split_cells(&mut self, shift: u32) {
        if self.cells.is_empty() {
            let count = ((self.range.end.next_multiple_of(WIDEST_ACCESS) - self.first_address()) >> shift) as usize;
            self.cells.reserve_exact(count);
            self.cells.resize(count, Cell::default());
        } else {
            let parts = self.shift - shift;
            self.cells = (0..self.cells.len() << parts).map(|index| self.cells[index >> parts]).collect();
        }
        self.shift = shift;
    }

    /// The cells of an aligned access, after [`Shadow::refine`].
    #[inline(always)]
    pub fn cells(&mut self, address: u64, bytes: u64) -> &mut [Cell] {
        let first = (address - self.first_address()) >> self.shift;
        &mut self.cells[first as usize..][..(bytes >> self.shift) as usize]
    }
}
