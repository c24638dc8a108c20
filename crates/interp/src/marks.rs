//! Follows undefined bits through registers.
//!
//! Moving and packing whole bytes is harmless, and so is setting a bit field. Any other arithmetic spoils its result,
//! and the observer hears of it once that has an effect: code that computes with garbage and then drops it is correct.

use warploom_ir::{BinaryOp, Conversion, Op, Type, eval};

use crate::observer::{Site, Undefined};
use crate::registers::{LANES, Mask, Reg, Registers, lanes_of};

/// What is undefined of one lane's value.
#[derive(Clone, Copy, Default)]
pub struct Mark {
    pub bits: u64,
    pub origin: u32,
    /// Where the value was first computed with.
    pub used_at: Option<Site>,
    /// That was only a mask, which may yet turn out to make room for a bit field.
    pub is_masked: bool,
}

impl Mark {
    /// The mark of a result with these undefined bits.
    pub fn computed(self, site: Site, bits: u64) -> Mark {
        Mark { bits, origin: self.origin, used_at: self.used_at.or(Some(site)), is_masked: false }
    }
}

/// The marks of one frame's registers. Nearly all frames never have any, and pay one test for each instruction.
#[derive(Default)]
pub struct Marks {
    /// By row.
    lanes: Vec<Mask>,
    marks: Vec<[Mark; LANES]>,
}

impl Marks {
    pub fn reset(&mut self) {
        self.lanes.clear();
    }

    #[inline(always)]
    pub fn is_unused(&self) -> bool {
        self.lanes.is_empty()
    }

    pub fn lanes(&self, reg: Reg) -> Mask {
        self.lanes.get(reg.row as usize).filter(|_| !reg.is_constant()).copied().unwrap_or(0)
    }

    pub fn get(&self, reg: Reg, lane: usize) -> Mark {
        if self.lanes(reg) >> lane & 1 != 0 { self.marks[reg.row as usize][lane] } else { Mark::default() }
    }

    pub fn clear(&mut self, reg: Reg, lanes: Mask) {
        if let Some(marked) = self.lanes.get_mut(reg.row as usize) {
            *marked &= !lanes;
        }
    }

    pub fn set(&mut self, reg: Reg, lane: usize, mark: Mark) {
        if mark.bits == 0 {
            return self.clear(reg, 1 << lane);
        }
        let rows = reg.row as usize + 1;
        self.lanes.resize(rows.max(self.lanes.len()), 0);
        self.marks.resize(rows.max(self.marks.len()), [Mark::default(); LANES]);
        self.lanes[rows - 1] |= 1 << lane;
        self.marks[rows - 1][lane] = mark;
    }

    pub fn copy(&mut self, to: Reg, from: Reg, lanes: Mask) {
        let marked = self.lanes(from) & lanes;
        lanes_of(marked).for_each(|lane| self.set(to, lane, self.get(from, lane)));
        self.clear(to, lanes & !marked);
    }

    /// Marks what a load has put into these registers.
    pub fn load(&mut self, results: &[Reg], undefined: &Undefined) {
        for lane in lanes_of(undefined.lanes) {
            let mut bytes = undefined.bytes[lane];
            for &result in results {
                let width = result.ty.bytes();
                let bits = (0..width).map(|byte| ((bytes >> byte & 1) * 0xff) << (8 * byte)).sum();
                self.set(result, lane, Mark { bits, origin: undefined.origin, ..Mark::default() });
                bytes >>= width;
            }
        }
    }

    /// The bytes that a store only passes on. A byte with any defined bit counts as defined.
    pub fn store(&self, values: &[Reg], lanes: Mask, undefined: &mut Undefined) {
        undefined.lanes = values.iter().fold(0, |marked, &value| marked | self.lanes(value)) & lanes;
        for lane in lanes_of(undefined.lanes) {
            undefined.bytes[lane] = values.iter().rev().fold(0, |later, &value| {
                let mark = self.get(value, lane);
                undefined.origin = if mark.bits != 0 { mark.origin } else { undefined.origin };
                let bytes = if mark.used_at.is_none() { mark.bits.to_le_bytes() } else { [0; 8] };
                let width = value.ty.bytes() as usize;
                bytes[..width].iter().rev().fold(later, |later, &byte| later << 1 | u64::from(byte == 0xff))
            });
        }
    }
}

/// Gives the result of a pure operation its marks. Comes before the operation itself.
pub fn propagate(registers: &mut Registers, site: Site, op: Op, args: &[Reg], result: Reg, lanes: Mask) {
    let marked = args.iter().fold(0, |marked, &arg| marked | registers.marks.lanes(arg)) & lanes;
    for lane in lanes_of(marked) {
        let operand = |index| args.get(index).map(|&arg| (registers.get(arg, lane), registers.marks.get(arg, lane)));
        let operands: [_; 3] = std::array::from_fn(|index| operand(index).unwrap_or_default());
        let mark = result_mark(site, op, operands, args[args.len() - 1].ty, result.ty);
        registers.marks.set(result, lane, mark);
    }
    registers.marks.clear(result, lanes & !marked);
}

fn result_mark(site: Site, op: Op, [(a, x), (b, y), (_, z)]: [(u64, Mark); 3], operand: Type, result: Type) -> Mark {
    use {BinaryOp::*, Conversion::*};
    let marked = || [x, y, z].into_iter().filter(|mark| mark.bits != 0);
    let first = marked().find(|mark| mark.used_at.is_some()).or(marked().next()).unwrap_or_default();
    let moved = |bits| Mark { bits, ..first };
    match op {
        Op::Select if x.bits == 0 => [z, y][a as usize],
        Op::Binary(And) => {
            let (bits, mask) = (x.bits & (y.bits | b) | y.bits & a, if x.bits == 0 { a } else { b });
            let takes_bytes =
                (x.bits == 0 || y.bits == 0) && mask.to_le_bytes().iter().all(|byte| matches!(byte, 0 | 0xff));
            if takes_bytes {
                moved(bits)
            } else {
                Mark { is_masked: first.used_at.is_none() || first.is_masked, ..first.computed(site, bits) }
            }
        }
        Op::Binary(Or) if x.bits & (y.bits | b) | y.bits & a == 0 => {
            let is_copy = marked().all(|mark| mark.used_at.is_none() || mark.is_masked);
            Mark { used_at: first.used_at.filter(|_| !is_copy), is_masked: false, ..moved(x.bits | y.bits) }
        }
        Op::Binary(Or) => first.computed(site, x.bits & (y.bits | !b) | y.bits & !a),
        Op::Binary(shift @ (Shl | LShr | AShr)) if y.bits == 0 => {
            let bits = eval::binary(shift, result, x.bits, b);
            if b.is_multiple_of(8) { moved(bits) } else { first.computed(site, bits) }
        }
        Op::Convert(resize @ (ZeroExtend | SignExtend | Truncate)) => {
            moved(eval::convert(resize, operand, result, x.bits))
        }
        _ => first.computed(site, result.mask()),
    }
}
