//! The lanes that are active, and truth values that differ by lane.

use std::ops::Range;

use super::Emitter;
use crate::llvm::{Ty, Val};

/// Code never runs under an empty mask, so what is uniform needs no guard.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mask {
    Full,
    Lanes(Val),
}

/// Without mask registers, a vector of truth values has all 32 bits of a lane set or clear. LLVM would otherwise pack
/// and unpack vectors of `i1` wherever they cross from block to block.
impl Emitter<'_> {
    pub fn truth_type(&self) -> Ty {
        let bits = if self.width == 1 || self.target.has_mask_registers() { 1 } else { 32 };
        Ty::int(bits).with_lanes(self.width)
    }

    /// From `i1`, to the form in which truth values are kept.
    pub fn pack(&mut self, bools: Val) -> Val {
        if bools.ty.lanes == 1 { bools } else { self.code.resize(bools, self.truth_type().bits(), true) }
    }

    pub fn unpack(&mut self, truth: Val) -> Val {
        if truth.ty.bits() == 1 { truth } else { self.code.compare_with("icmp slt", truth, 0) }
    }

    pub fn lanes_of(&mut self, mask: Mask) -> Val {
        match mask {
            Mask::Full => self.code.constant(self.truth_type(), -1),
            Mask::Lanes(lanes) => lanes,
        }
    }

    /// An integer with a bit for each lane.
    pub fn bits(&mut self, truth: Val) -> Val {
        if let Some(lanes) = self.code.as_constant_lanes(truth) {
            return self
                .code
                .constant(Ty::int(truth.ty.lanes), lanes.iter().rev().fold(0, |bits, lane| bits << 1 | lane & 1));
        }
        let bools = self.unpack(truth);
        self.code.bitcast(bools, Ty::int(bools.ty.lanes))
    }

    /// The active lanes as an `i64`.
    pub fn active_bits(&mut self) -> Val {
        match self.mask {
            Mask::Full => self.code.constant(Ty::I64, (u64::MAX >> (64 - self.width)) as i64),
            Mask::Lanes(lanes) => {
                let bits = self.bits(lanes);
                self.code.resize(bits, 64, false)
            }
        }
    }

    pub fn any(&mut self, truth: Val) -> Val {
        self.fold_lanes(truth, "or", "icmp ne", 0)
    }

    pub fn all(&mut self, truth: Val) -> Val {
        self.fold_lanes(truth, "and", "icmp eq", -1)
    }

    pub fn any_active_in(&mut self, lanes: Range<u32>) -> Val {
        let bits = self.active_bits();
        let within = self.code.binary_with("and", bits, (u64::MAX >> (64 - lanes.len()) << lanes.start) as i64);
        self.code.compare_with("icmp ne", within, 0)
    }

    fn fold_lanes(&mut self, mut truth: Val, op: &str, test: &str, against: i64) -> Val {
        while truth.ty.lanes > self.target.register_lanes() && self.code.as_constant_lanes(truth).is_none() {
            let half = truth.ty.lanes / 2;
            let (low, high) = (self.code.slice(truth, 0..half), self.code.slice(truth, half..2 * half));
            truth = self.code.binary(op, low, high);
        }
        let bits = self.bits(truth);
        self.code.compare_with(test, bits, against)
    }

    /// Takes `then` in the lanes where the truth value holds.
    pub fn blend(&mut self, truth: Val, then: Val, otherwise: Val) -> Val {
        let bools = self.unpack(truth);
        self.code.select(bools, then, otherwise)
    }
}
