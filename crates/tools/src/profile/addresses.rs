//! What a compiler can prove about shared addresses: their lowest bits, and the distances between them.

use std::collections::BTreeMap;

use warploom_ir::BinaryOp::*;
use warploom_ir::cfg::Cfg;
use warploom_ir::{Conversion, Function, InstData, Op, SecondaryMap, SharedLayout, Value};

/// How many operations deep an address is taken apart.
const DEPTH: u32 = 10;

/// The lowest `count` bits of a value are `bits`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LowBits {
    pub count: u32,
    pub bits: u64,
}

impl LowBits {
    const MOST: u32 = 16;
    const UNKNOWN: Self = Self { count: 0, bits: 0 };

    fn new(count: u32, bits: u64) -> Self {
        let count = count.min(Self::MOST);
        Self { count, bits: bits & ((1 << count) - 1) }
    }

    fn exactly(bits: u64) -> Self {
        Self::new(Self::MOST, bits)
    }

    fn zeros(self) -> u32 {
        self.bits.trailing_zeros().min(self.count)
    }

    /// What holds for both.
    fn either(self, other: Self) -> Self {
        Self::new(self.count.min(other.count).min((self.bits ^ other.bits).trailing_zeros()), self.bits)
    }

    fn times(self, other: Self) -> Self {
        Self::new((self.count + other.zeros()).min(other.count + self.zeros()), self.bits * other.bits)
    }
}

/// A sum of multiples of values, and a constant.
#[derive(Default)]
pub struct Sum {
    pub terms: BTreeMap<Value, i32>,
    pub constant: i32,
}

pub struct Addresses<'a> {
    function: &'a Function,
    layout: &'a SharedLayout,
    /// `None` until the analysis has reached the value.
    low_bits: SecondaryMap<Value, Option<LowBits>>,
}

impl<'a> Addresses<'a> {
    /// Assumes the best of each loop variable, and goes round until nothing more has to be given up.
    pub fn new(function: &'a Function, cfg: &Cfg, layout: &'a SharedLayout) -> Self {
        let mut known = Self { function, layout, low_bits: SecondaryMap::new() };
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in &cfg.order {
                for (index, &param) in function.blocks[block].params.iter().enumerate() {
                    let inputs = cfg.param_inputs(function, block, index).filter_map(|input| known.reached(input));
                    changed |= known.allow(param, inputs.reduce(LowBits::either).unwrap_or(LowBits::UNKNOWN));
                }
                for inst in function.blocks[block].insts.iter().map(|&inst| &function.insts[inst]) {
                    let bits = known.of_result(inst);
                    inst.results.iter().for_each(|&result| changed |= known.allow(result, bits));
                }
            }
        }
        known
    }

    pub fn low_bits(&self, value: Value) -> LowBits {
        self.reached(value).unwrap_or(LowBits::UNKNOWN)
    }

    /// Shared addresses are small, so the sum ignores overflow and changes of width.
    pub fn sum(&self, value: Value) -> Sum {
        let mut sum = Sum::default();
        self.add(&mut sum, value, 1, DEPTH);
        sum
    }

    fn reached(&self, value: Value) -> Option<LowBits> {
        self.function.as_constant(value).map(LowBits::exactly).or(self.low_bits[value])
    }

    /// Returns whether that is news.
    fn allow(&mut self, value: Value, bits: LowBits) -> bool {
        let old = self.low_bits[value];
        self.low_bits[value] = Some(old.map_or(bits, |old| old.either(bits)));
        self.low_bits[value] != old
    }

    fn of_result(&self, inst: &InstData) -> LowBits {
        let arg = |index: usize| self.low_bits(inst.args[index]);
        match inst.op {
            Op::VariableAddress(id) => LowBits::exactly(self.layout.offsets[id].into()),
            Op::Select => arg(1).either(arg(2)),
            Op::Convert(Conversion::ZeroExtend | Conversion::SignExtend | Conversion::Truncate) => {
                let narrowest = self.function.ty(inst.args[0]).bits().min(self.function.ty(inst.results[0]).bits());
                LowBits::new(arg(0).count.min(narrowest), arg(0).bits)
            }
            Op::Binary(op) => {
                let (a, b, constant) = (arg(0), arg(1), self.function.as_constant(inst.args[1]));
                let count = a.count.min(b.count);
                match (op, constant.map(|by| by.min(LowBits::MOST.into()) as u32)) {
                    (Add, _) => LowBits::new(count, a.bits + b.bits),
                    (Sub, _) => LowBits::new(count, a.bits.wrapping_sub(b.bits)),
                    (Or, _) => LowBits::new(count, a.bits | b.bits),
                    (Xor, _) => LowBits::new(count, a.bits ^ b.bits),
                    (And, _) => LowBits::new(count.max(a.zeros()).max(b.zeros()), a.bits & b.bits),
                    (Mul, _) => a.times(b),
                    (Shl, Some(by)) => LowBits::new(a.count + by, a.bits << by),
                    (Shl, None) => LowBits::new(a.zeros(), 0),
                    (LShr | AShr, Some(by)) => LowBits::new(a.count.saturating_sub(by), a.bits >> by),
                    _ => LowBits::UNKNOWN,
                }
            }
            _ => LowBits::UNKNOWN,
        }
    }

    fn add(&self, sum: &mut Sum, value: Value, factor: i32, depth: u32) {
        let constant = |value| self.function.as_constant(value);
        let mut add_constant = |bits: u64| sum.constant = sum.constant.wrapping_add(factor.wrapping_mul(bits as i32));
        if let Some(bits) = constant(value) {
            return add_constant(self.function.ty(value).sign_extend(bits) as u64);
        }
        let parts: &[(Value, i32)] = match self.function.expression(value).filter(|_| depth > 0) {
            Some((Op::VariableAddress(id), _)) => return add_constant(self.layout.offsets[id].into()),
            Some((Op::Convert(Conversion::ZeroExtend | Conversion::SignExtend | Conversion::Truncate), &[a])) => {
                &[(a, 1)]
            }
            Some((Op::Binary(Add), &[a, b])) => &[(a, 1), (b, 1)],
            Some((Op::Binary(Or), &[a, b])) if constant(b).is_some_and(|bits| self.lacks(a, bits)) => &[(a, 1), (b, 1)],
            Some((Op::Binary(Sub), &[a, b])) => &[(a, 1), (b, -1)],
            Some((Op::Binary(Mul), &[a, b])) if let Some(by) = constant(b) => &[(a, by as i32)],
            Some((Op::Binary(Shl), &[a, b])) if let Some(by @ ..31) = constant(b) => &[(a, 1 << by)],
            _ => {
                let multiple = sum.terms.entry(value).or_default();
                return *multiple = multiple.wrapping_add(factor);
            }
        };
        parts.iter().for_each(|&(part, by)| self.add(sum, part, factor.wrapping_mul(by), depth - 1));
    }

    /// Whether none of these bits is ever set in the value.
    fn lacks(&self, value: Value, bits: u64) -> bool {
        let known = self.low_bits(value);
        bits >> known.count == 0 && bits & known.bits == 0
    }
}
