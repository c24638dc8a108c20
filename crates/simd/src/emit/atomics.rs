//! Atomics, applied in lane order.

use warploom_ir::*;

use super::address::Indexed;
use super::values::{Held, Lane};
use super::{Emitter, Mask, arithmetic};
use crate::llvm::{Code, Ty, Val};

impl Emitter<'_> {
    pub fn atomic(&mut self, op: AtomicOp, space: Space, inst: &InstData) {
        let (address, ty) = (inst.args[0], Ty::int(self.func.ty(inst.results[0]).bits()));
        let operands: Held = inst.args[1..].iter().map(|&arg| self.operand(arg)).collect();
        // One host thread runs the whole block, so only memory that other blocks reach needs real atomics.
        let is_private = matches!(space, Space::Shared | Space::Local);
        let apply = if is_private { apply_plainly } else { apply_atomically };
        if self.analysis.is_uniform(address) {
            let pointer = self.lane_pointer(space, address, Lane::Fixed(0));
            let old = match (self.width, self.total(op, inst)) {
                (1, _) => apply(self.code, op, pointer, &operands),
                (_, Some(total)) => apply(self.code, op, pointer, &[total]),
                (_, None) => self.apply_all_at_once(op, pointer, &operands, ty),
            };
            return self.bind(inst.results[0], old);
        }

        let indexed = Indexed::new(self.func, self.analysis, address);
        let (base, indices) = self.base_and_indices(space, &indexed);
        let inputs = [&[indices], &operands[..]].concat();
        let apply_one = |emitter: &mut Self, elements: &[Val]| {
            let pointer = emitter.code.index(base, indexed.scale, elements[0]);
            apply(emitter.code, op, pointer, &elements[1..])
        };
        if is_private && self.mask == Mask::Full && !self.used.contains(inst.results[0]) {
            // A plain update is so short that a loop around it would double its time.
            let columns: Vec<Vec<Val>> =
                (0..).zip(inputs).map(|(buffer, input)| self.take_apart(input, buffer)).collect();
            for lane in 0..self.width as usize {
                apply_one(self, &columns.iter().map(|column| column[lane]).collect::<Held>());
            }
        } else {
            let old = self.map_lanes(&inputs, ty, apply_one);
            self.bind(inst.results[0], old);
        }
    }

    /// One operand that does what those of all active lanes would, if nobody asks for the steps between.
    fn total(&mut self, op: AtomicOp, inst: &InstData) -> Option<Val> {
        let op =
            op.as_binary().filter(|op| !op.is_float() && !self.used.contains(inst.results[0]) && self.width > 1)?;
        let (operands, active) = (self.vector(inst.args[1]), self.lanes_of(self.mask));
        Some(self.fold_where(op, operands, active))
    }

    /// Works through the lanes on a copy of their one cell, and publishes the outcome in a single step.
    fn apply_all_at_once(&mut self, op: AtomicOp, pointer: Val, operands: &[Val], ty: Ty) -> Val {
        let (retry, done) = (self.code.label(), self.code.label());
        self.code.place(retry);
        let before = load_atomically(self.code, ty, pointer);
        let cell = self.code.var_with(before);
        let olds = self.map_lanes(operands, ty, |emitter, operands| {
            let old = emitter.code.get(cell);
            let new = combine(emitter.code, op, old, operands);
            emitter.code.set(cell, new);
            old
        });
        let after = self.code.get(cell);
        let found = compare_exchange(self.code, pointer, before, after);
        let succeeded = self.code.compare("icmp eq", found, before);
        self.code.branch(succeeded, done, retry);
        self.code.place(done);
        olds
    }
}

/// What the operation leaves in memory that held `old`.
fn combine(code: &mut Code, op: AtomicOp, old: Val, operands: &[Val]) -> Val {
    let operand = code.as_int(operands[0]);
    let new = match op {
        _ if let Some(op) = op.as_binary() => arithmetic::binary(code, op, old, operand),
        AtomicOp::CompareExchange => {
            let is_expected = code.compare("icmp eq", old, operand);
            code.select(is_expected, operands[1], old)
        }
        AtomicOp::Increment => {
            let (wraps, zero, next) =
                (code.compare("icmp uge", old, operand), code.constant(old.ty, 0), code.binary_with("add", old, 1));
            code.select(wraps, zero, next)
        }
        AtomicOp::Decrement => {
            let previous = code.binary_with("add", old, -1);
            code.intrinsic("umin", &[previous, operand])
        }
        _ => operand,
    };
    code.as_int(new)
}

fn apply_plainly(code: &mut Code, op: AtomicOp, pointer: Val, operands: &[Val]) -> Val {
    let old = code.load(Ty::int(operands[0].ty.bits()), pointer);
    let new = combine(code, op, old, operands);
    code.store(new, pointer);
    old
}

fn apply_atomically(code: &mut Code, op: AtomicOp, pointer: Val, operands: &[Val]) -> Val {
    let operand = if op == AtomicOp::FAdd { code.as_float(operands[0]) } else { code.as_int(operands[0]) };
    let name = match op {
        AtomicOp::CompareExchange => return compare_exchange(code, pointer, operand, operands[1]),
        AtomicOp::Exchange => "xchg",
        AtomicOp::SMin => "min",
        AtomicOp::SMax => "max",
        AtomicOp::Increment => "uinc_wrap",
        AtomicOp::Decrement => "udec_wrap",
        _ => op.name(),
    };
    let old = code.effect_with_result(operand.ty, format!("atomicrmw {name} {pointer}, {operand} seq_cst"));
    code.as_int(old)
}

fn load_atomically(code: &mut Code, ty: Ty, pointer: Val) -> Val {
    code.effect_with_result(ty, format!("load atomic {ty}, {pointer} monotonic, align {}", ty.bytes()))
}

/// Returns what the memory held.
fn compare_exchange(code: &mut Code, pointer: Val, expected: Val, new: Val) -> Val {
    let new = code.as_int(new);
    let pair = code.effect_with_result(new.ty, format!("cmpxchg {pointer}, {expected}, {new} seq_cst seq_cst"));
    code.pure(new.ty, format!("extractvalue {{ {}, i1 }} {pair:#}, 0", new.ty))
}
