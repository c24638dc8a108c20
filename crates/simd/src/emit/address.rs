//! Turns addresses into pointers.

use warploom_ir::*;

use super::values::Lane;
use super::{Emitter, Mask};
use crate::analysis::{Affine, Analysis, Trust};
use crate::llvm::{Ty, Val};

/// How far an address is taken apart in search of its index.
const MOST_TERMS: usize = 8;

/// An address as `uniform terms + index * scale`, where the index is a signed 32-bit or any 64-bit number.
pub struct Indexed {
    terms: Vec<Value>,
    pub index: Value,
    is_unsigned: bool,
    pub scale: u32,
}

impl Indexed {
    /// Gathers hold twice as many 32-bit indices in a register as they do addresses.
    pub fn new(func: &Function, analysis: &Analysis, address: Value) -> Indexed {
        let (mut terms, mut rest) = (Vec::new(), address);
        while let (Some((Op::Binary(BinaryOp::Add), &[a, b])), true) =
            (func.expression(rest), func.ty(rest) == Type::I64 && terms.len() < MOST_TERMS)
        {
            let Some((term, other)) = [(a, b), (b, a)].into_iter().find(|&(term, _)| analysis.is_uniform(term)) else {
                break;
            };
            terms.push(term);
            rest = other;
        }
        let shifted = func.with_constant(BinaryOp::Shl, rest).filter(|&(_, by)| by < 16).map(|(x, by)| (x, 1 << by));
        let (scaled, scale) =
            shifted.or(func.with_constant(BinaryOp::Mul, rest).filter(|&(_, by)| by < 1 << 16)).unwrap_or((rest, 1));
        match func.expression(scaled) {
            Some((Op::Convert(extension @ (Conversion::ZeroExtend | Conversion::SignExtend)), &[index]))
                if func.ty(index) == Type::I32 =>
            {
                Indexed { terms, index, is_unsigned: extension == Conversion::ZeroExtend, scale: scale as u32 }
            }
            _ => Indexed { terms, index: rest, is_unsigned: false, scale: 1 },
        }
    }
}

impl Emitter<'_> {
    /// The pointer for a scalar address.
    pub fn pointer(&mut self, space: Space, address: Val) -> Val {
        let address = self.code.as_int(address);
        if space.address_type() == Type::I64 {
            return self.code.cast("inttoptr", address, Ty::POINTER);
        }
        let (start, offset) = (self.frame.space_start(self.code, space), self.code.resize(address, 64, true));
        self.code.index(start, 1, offset)
    }

    pub fn lane_pointer(&mut self, space: Space, address: Value, lane: Lane) -> Val {
        // Offsets are far from wrapping, so the constant can become the instruction's displacement.
        let is_small = |&(_, constant): &(Value, u64)| {
            space.address_type() == Type::I32 && (constant as i32).unsigned_abs() < 1 << 20
        };
        let (rest, constant) = self.func.with_constant(BinaryOp::Add, address).filter(is_small).unwrap_or((address, 0));
        let rest = self.lane(rest, lane);
        let pointer = self.pointer(space, rest);
        self.code.offset(pointer, (constant as i32).into())
    }

    /// For each run of an exact or modular address, the pointer from which its active lanes lie at the shape's steps.
    pub fn run_pointers(&mut self, space: Space, address: Value, shape: &Affine) -> Vec<Val> {
        let pointer_of = |run: std::ops::Range<u32>| {
            if shape.trust == Trust::Exact || self.mask == Mask::Full {
                return self.lane_pointer(space, address, Lane::Fixed(run.start));
            }
            // An idle lane's index may have wrapped, so work back from an active one.
            let active = self.active_bits();
            let from_start = self.code.binary_with("and", active, -1 << run.start);
            let up_to_end = self.code.binary_with("or", from_start, 1 << (run.end - 1));
            let first = self.code.count_zeros("cttz", up_to_end);
            let lane =
                self.code.as_constant(first).map_or(Lane::Near(run.start, first), |first| Lane::Fixed(first as u32));
            let (pointer, step) = (self.lane_pointer(space, address, lane), self.step(shape, lane, Type::I64));
            let back = self.code.binary_with("mul", step, -1);
            self.code.index(pointer, 1, back)
        };
        shape.runs().map(pointer_of).collect()
    }

    /// The pointer and the vector of signed indices for which lane `l` accesses `pointer + indices[l] * scale`.
    pub fn base_and_indices(&mut self, space: Space, indexed: &Indexed) -> (Val, Val) {
        let indices = self.vector(indexed.index);
        let mut indices = self.code.as_int(indices);
        let mut base = match space.address_type() {
            Type::I32 => self.frame.space_start(self.code, space),
            _ => {
                let zero = self.code.constant(Ty::I64, 0);
                let sum = indexed.terms.iter().rev().fold(zero, |sum, &term| {
                    let term = self.scalar(term);
                    self.code.binary("add", sum, term)
                });
                self.pointer(space, sum)
            }
        };
        if indexed.is_unsigned {
            indices = self.code.binary_with("xor", indices, i32::MIN.into());
            base = self.code.offset(base, i64::from(indexed.scale) << 31);
        }
        (base, indices)
    }

    /// Tests whether the indices have the shape's steps, and gives the first index of each run.
    pub fn confirm_steps(&mut self, indices: Val, shape: &Affine) -> (Val, Vec<Val>) {
        let firsts: Vec<Val> = shape.runs().map(|run| self.code.extract(indices, run.start)).collect();
        let starts: Vec<u32> = (0..self.width).map(|lane| lane - lane % shape.run).collect();
        let bases = self.code.shuffle(indices, &starts);
        let steps = self.code.constant_vector(indices.ty.scalar(), (0..self.width).map(|lane| shape.step(lane)));
        let expected = self.code.binary("add", bases, steps);
        let agrees = self.code.compare("icmp eq", indices, expected);
        let agrees = self.pack(agrees);
        let mut confirmed = self.all(agrees);
        for (&first, run) in firsts.iter().zip(shape.runs()).filter(|_| shape.span() > 0 && indices.ty.bits() < 64) {
            let (low, high) = shape.extent(run);
            let [low, high] = [low, high].map(|step| self.code.binary_with("add", first, step));
            let does_not_wrap = self.code.compare("icmp sle", low, high);
            confirmed = self.code.binary("and", confirmed, does_not_wrap);
        }
        (confirmed, firsts)
    }
}
