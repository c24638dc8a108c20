//! Algebraic rules that replace an instruction by simpler ones.

use super::bounds::decide_comparison;
use super::division::recognise_division;
use super::known_bits::possible_bits;
use super::rotation::recognise_rotation;
use super::simplify::Simplifier;
use crate::BinaryOp::*;
use crate::Conversion::{SignExtend, Truncate, ZeroExtend};
use crate::*;

/// How far a truncation is pushed into the expression beneath it.
const TRUNCATION_DEPTH: u32 = 6;

impl Simplifier<'_> {
    /// A simpler value for the pure instruction, if a rule applies.
    pub(super) fn fold(&mut self, op: Op, args: &[Value], ty: Type) -> Option<Value> {
        let func = &*self.builder.func;
        let constants: Option<smallvec::SmallVec<[u64; 4]>> = args.iter().map(|&arg| func.as_constant(arg)).collect();
        if let (Some(constants), Some(&last)) = (constants, args.last())
            && let Some(bits) = eval::evaluate(op, func.ty(last), ty, &constants)
        {
            return Some(self.builder.constant(ty, bits));
        }
        match (op, args) {
            (Op::Binary(op), &[a, b]) if !op.is_float() => self.fold_binary(op, a, b),
            (Op::Compare(condition), &[a, b]) if !condition.is_float() => self.fold_compare(condition, a, b),
            (Op::Select, &[condition, a, b]) => self.fold_select(condition, a, b),
            (Op::Convert(Truncate), &[a]) => self.fold_truncation(a, ty, TRUNCATION_DEPTH),
            (Op::Convert(outer @ (ZeroExtend | SignExtend)), &[a]) => match func.expression(a)? {
                (Op::Convert(inner), &[x]) if inner == outer || inner == ZeroExtend => Some(self.convert(inner, x, ty)),
                _ => None,
            },
            (Op::FromGeneric(space), &[a]) => match func.expression(a)? {
                (Op::ToGeneric(from), &[offset]) if from == space => Some(offset),
                _ => None,
            },
            _ => None,
        }
    }

    fn fold_binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Option<Value> {
        if let Some(rotation) = matches!(op, Or | Add).then(|| recognise_rotation(self, a, b)).flatten() {
            return Some(rotation);
        }
        let func = &*self.builder.func;
        // LLVM writes a sum without carries as `or`, which hides how it grows from lane to lane. A checker needs to
        // tell packing from adding.
        let may_be_sum = op == Or && func.ty(a) >= Type::I32 && !func.keeps_loads;
        if may_be_sum && possible_bits(func, a) & possible_bits(func, b) == 0 {
            return Some(self.binary(Add, a, b));
        }
        if let Some(constant) = func.as_constant(b) {
            return self.fold_with_constant(op, a, constant).or_else(|| recognise_division(self, op, a, b));
        }
        if func.as_constant(a).is_some() && op.is_commutative() {
            return Some(self.binary(op, b, a));
        }
        match op {
            And | Or | UMin | UMax | SMin | SMax if a == b => Some(a),
            Sub | Xor if a == b => Some(self.builder.constant(func.ty(a), 0)),
            Add | Sub => recognise_division(self, op, a, b).or_else(|| self.move_constant_out(op, a, b)),
            _ => None,
        }
    }

    /// A constant added last becomes the displacement of an access, and neighbouring accesses share the rest.
    fn move_constant_out(&mut self, op: BinaryOp, a: Value, b: Value) -> Option<Value> {
        let func = &*self.builder.func;
        let (a, b, constant) = match (func.with_constant(Add, a), func.with_constant(Add, b)) {
            (Some((a, constant)), _) => (a, b, constant),
            (_, Some((b, constant))) if op == Add => (a, b, constant),
            _ => return None,
        };
        let sum = self.binary(op, a, b);
        Some(self.binary_with(Add, sum, constant))
    }

    fn fold_with_constant(&mut self, op: BinaryOp, a: Value, constant: u64) -> Option<Value> {
        let func = &*self.builder.func;
        let ty = func.ty(a);
        let log = u64::from(constant.trailing_zeros());
        Some(match (op, constant) {
            (Add | Sub | Or | Xor | Shl | LShr | AShr | UMax, 0) | (Mul | UDiv | SDiv, 1) => a,
            (Mul | And | UMin, 0) | (SRem, 1) => self.builder.constant(ty, 0),
            (And, _) if possible_bits(func, a) & !constant == 0 => a,
            (And | LShr, _) if eval::binary(op, ty, possible_bits(func, a), constant) == 0 => {
                self.builder.constant(ty, 0)
            }
            (Or, _) if constant == ty.mask() => self.builder.constant(ty, constant),
            (Shl | LShr, _) if constant >= ty.bits().into() => self.builder.constant(ty, 0),
            (Sub, _) => self.binary_with(Add, a, constant.wrapping_neg()),
            (Mul, _) if constant.is_power_of_two() => self.binary_with(Shl, a, log),
            (UDiv, _) if constant.is_power_of_two() => self.binary_with(LShr, a, log),
            (URem, _) if constant.is_power_of_two() => self.binary_with(And, a, constant - 1),
            (Add | Mul | And | Or | Xor, _) if let Some((x, inner)) = func.with_constant(op, a) => {
                self.binary_with(op, x, eval::binary(op, ty, inner, constant))
            }
            (Shl | Mul, _) if let Some((x, inner)) = func.with_constant(Add, a) => {
                let scaled = self.binary_with(op, x, constant);
                self.binary_with(Add, scaled, eval::binary(op, ty, inner, constant))
            }
            // LLVM spells the extension of a 64-bit value's low half with masks and shifts.
            (And, 0xffff_ffff) if ty == Type::I64 => self.extend_low_half(a, ZeroExtend, 0),
            (And, _) if ty == Type::I64 && constant >> log == 0xffff_ffff && func.with_constant(Shl, a)?.1 == log => {
                self.extend_low_half(func.with_constant(Shl, a)?.0, ZeroExtend, log)
            }
            (AShr, ..=32) if ty == Type::I64 => {
                let (shifted, addend) = func.with_constant(Add, a).unwrap_or((a, 0));
                let (x, _) = func.with_constant(Shl, shifted).filter(|&(_, by)| by == 32 && addend as u32 == 0)?;
                let sum = self.binary_with(Add, x, addend >> 32);
                self.extend_low_half(sum, SignExtend, 32 - constant)
            }
            _ => return None,
        })
    }

    fn extend_low_half(&mut self, value: Value, extension: Conversion, shift: u64) -> Value {
        let low = self.convert(Truncate, value, Type::I32);
        let extended = self.convert(extension, low, Type::I64);
        self.binary_with(Shl, extended, shift)
    }

    /// Splits the tests that LLVM merged, since each half may be the same across lanes where the whole is not.
    fn fold_compare(&mut self, condition: Condition, a: Value, b: Value) -> Option<Value> {
        use Condition::*;
        let func = &*self.builder.func;
        if a == b {
            return Some(self.builder.constant(Type::I1, matches!(condition, Eq | ULe | SLe).into()));
        }
        let signed = |value| func.as_constant(value).map(|bits| func.ty(value).sign_extend(bits));
        if let Some(holds) = decide_comparison(func, condition, [a, b], &[]) {
            return Some(self.builder.constant(Type::I1, holds.into()));
        }
        let (join, pairs) =
            match (condition, func.expression(a), func.expression(b)) {
                (SLt | SLe, Some((Op::Binary(SMax), &[x, y])), _)
                | (ULt | ULe, Some((Op::Binary(UMax), &[x, y])), _) => (And, [(x, b), (y, b)]),
                (SLt | SLe, _, Some((Op::Binary(SMax), &[x, y])))
                | (ULt | ULe, _, Some((Op::Binary(UMax), &[x, y]))) => (Or, [(a, x), (a, y)]),
                (Eq, Some((Op::Binary(Or), &[x, y])), _) if signed(b) == Some(0) => (And, [(x, b), (y, b)]),
                (Ne | SLt, Some((Op::Binary(Or), &[x, y])), _) if signed(b) == Some(0) => (Or, [(x, b), (y, b)]),
                (SLt, _, Some((Op::Binary(Or), &[x, y]))) if signed(a) == Some(-1) => (And, [(a, x), (a, y)]),
                _ => return None,
            };
        let [first, second] = pairs.map(|(x, y)| self.make(Op::Compare(condition), &[x, y], Type::I1));
        Some(self.binary(join, first, second))
    }

    fn fold_select(&mut self, condition: Value, a: Value, b: Value) -> Option<Value> {
        let func = &*self.builder.func;
        match func.as_constant(condition) {
            Some(holds) => Some(if holds != 0 { a } else { b }),
            None if a == b => Some(a),
            None => {
                let (inverse, _) = func.with_constant(Xor, condition)?;
                Some(self.make(Op::Select, &[inverse, b, a], func.ty(a)))
            }
        }
    }

    /// Shared and local addresses are computed in 64 bits and used in 32; narrow arithmetic fills vectors better.
    fn fold_truncation(&mut self, value: Value, ty: Type, depth: u32) -> Option<Value> {
        let func = &*self.builder.func;
        match func.expression(value)? {
            (Op::Convert(ZeroExtend | SignExtend | Truncate), &[x]) if func.ty(x) == ty => Some(x),
            (Op::Convert(ZeroExtend | SignExtend | Truncate), &[x]) if func.ty(x) > ty => {
                Some(self.convert(Truncate, x, ty))
            }
            (Op::Convert(extension @ (ZeroExtend | SignExtend)), &[x]) => Some(self.convert(extension, x, ty)),
            (Op::Binary(op @ (Add | Sub | Mul | Shl | And | Or | Xor)), &[a, b]) if ty == Type::I32 && depth > 0 => {
                if op == Shl && func.as_constant(b).is_none_or(|by| by >= 64) {
                    return None;
                }
                let [a, b] = [a, b].map(|x| match self.builder.func.as_constant(x) {
                    Some(bits) => self.builder.constant(ty, bits),
                    None => (self.known(Op::Convert(Truncate), &[x], ty))
                        .or_else(|| self.fold_truncation(x, ty, depth - 1))
                        .unwrap_or_else(|| self.append(Op::Convert(Truncate), &[x], ty)),
                });
                Some(self.binary(op, a, b))
            }
            _ => None,
        }
    }
}
