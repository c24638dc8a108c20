//! Registers, each of which holds a value for all 32 lanes of a warp.

use bytemuck::{Pod, Zeroable};
use warploom_ir::{Type, WARP_SIZE};

use crate::marks::Marks;

pub const LANES: usize = WARP_SIZE as usize;

/// A set of lanes.
pub type Mask = u32;

/// The lanes of a mask, in ascending order.
#[inline(always)]
pub fn lanes_of(mut mask: Mask) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize % LANES)?;
        mask &= mask - 1;
        Some(lane)
    })
}

/// The lanes that pass a test.
#[inline(always)]
pub fn mask_where(test: impl Fn(usize) -> bool) -> Mask {
    (0..LANES).fold(0, |mask, lane| mask | Mask::from(test(lane)) << lane)
}

/// An `I64` register takes two rows, and any other takes one.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Row([u32; LANES]);

// SAFETY: a row is plain integers, and its size is a multiple of its alignment, so it has no padding.
unsafe impl Zeroable for Row {}
// SAFETY: as above.
unsafe impl Pod for Row {}

/// What a lane of a register is stored as.
pub trait Word: Pod + Into<u64> {
    const ROWS: usize = size_of::<Self>() / 4;
    fn cut(bits: u64) -> Self;
}

impl Word for u32 {
    #[inline(always)]
    fn cut(bits: u64) -> u32 {
        bits as u32
    }
}

impl Word for u64 {
    #[inline(always)]
    fn cut(bits: u64) -> u64 {
        bits
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    /// Lies in the program, and not in a frame.
    Constant,
    /// Dies before other lanes get to run, so idle lanes have nothing in it to lose.
    Temporary,
    Lasting,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reg {
    pub row: u32,
    pub ty: Type,
    pub class: Class,
}

impl Reg {
    #[inline(always)]
    pub fn is_constant(self) -> bool {
        self.class == Class::Constant
    }

    #[inline(always)]
    pub fn is_wide(self) -> bool {
        self.ty == Type::I64
    }
}

/// The registers that one call of a function sees.
pub struct Registers<'a> {
    pub frame: &'a mut [Row],
    pub constants: &'a [Row],
    pub marks: &'a mut Marks,
    /// The lanes whose lasting registers hold live values.
    pub alive: Mask,
}

impl Registers<'_> {
    #[inline(always)]
    pub fn read<W: Word>(&self, reg: Reg) -> &[W; LANES] {
        let rows = if reg.is_constant() { self.constants } else { &*self.frame };
        bytemuck::from_bytes(bytemuck::cast_slice(&rows[reg.row as usize..][..W::ROWS]))
    }

    #[inline(always)]
    fn words<W: Word>(&mut self, reg: Reg) -> &mut [W; LANES] {
        bytemuck::from_bytes_mut(bytemuck::cast_slice_mut(&mut self.frame[reg.row as usize..][..W::ROWS]))
    }

    #[inline(always)]
    pub fn write<W: Word>(&mut self, reg: Reg, values: &[W; LANES], lanes: Mask) {
        let overwrites = lanes == self.alive || reg.class == Class::Temporary;
        let words = self.words(reg);
        if overwrites {
            *words = *values;
        } else {
            blend(words, values, lanes);
        }
    }

    #[inline(always)]
    pub fn get(&self, reg: Reg, lane: usize) -> u64 {
        if reg.is_wide() { self.read::<u64>(reg)[lane] } else { self.read::<u32>(reg)[lane].into() }
    }

    #[inline(always)]
    pub fn get_all(&self, reg: Reg) -> [u64; LANES] {
        if reg.is_wide() { *self.read(reg) } else { widen(self.read(reg)) }
    }

    /// Gives each of the lanes its value.
    #[inline(always)]
    pub fn set_each(&mut self, reg: Reg, lanes: Mask, mut value: impl FnMut(usize) -> u64) {
        if reg.is_wide() {
            let words = self.words::<u64>(reg);
            lanes_of(lanes).for_each(|lane| words[lane] = value(lane));
        } else {
            let words = self.words::<u32>(reg);
            lanes_of(lanes).for_each(|lane| words[lane] = value(lane) as u32);
        }
    }

    pub fn fill(&mut self, reg: Reg, lanes: Mask, bits: u64) {
        if reg.is_wide() {
            self.write(reg, &[bits; LANES], lanes);
        } else {
            self.write(reg, &[bits as u32; LANES], lanes);
        }
    }

    pub fn copy(&mut self, to: Reg, from: Reg, lanes: Mask) {
        if !self.marks.is_unused() {
            self.marks.copy(to, from, lanes);
        }
        if to.is_wide() {
            self.write(to, &{ *self.read::<u64>(from) }, lanes);
        } else {
            self.write(to, &{ *self.read::<u32>(from) }, lanes);
        }
    }

    /// The lanes in which an `I1` holds.
    pub fn holds(&self, reg: Reg) -> Mask {
        let words = self.read::<u32>(reg);
        mask_where(|lane| words[lane] != 0)
    }
}

#[inline(always)]
fn widen(words: &[u32; LANES]) -> [u64; LANES] {
    let mut wide = [0; LANES];
    wide.iter_mut().zip(words).for_each(|(wide, &word)| *wide = word.into());
    wide
}

#[inline(never)]
fn blend<W: Word>(words: &mut [W; LANES], values: &[W; LANES], lanes: Mask) {
    lanes_of(lanes).for_each(|lane| words[lane] = values[lane]);
}
