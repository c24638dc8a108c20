//! The least and the greatest that a value can be, read as unsigned.

use super::known_bits::possible_bits;
use crate::BinaryOp::*;
use crate::*;

const DEPTH: u32 = 5;

/// Values taken to be constants, beyond those that are.
pub(super) type Assumed<'a> = &'a [(Value, u64)];

/// What a truth value always is, if the bounds of what it compares decide that.
pub(super) fn decide(func: &Function, value: Value, assumed: Assumed) -> Option<bool> {
    let (low, high) = bounds(func, value, assumed, DEPTH);
    (low == high).then_some(low != 0)
}

pub(super) fn decide_comparison(
    func: &Function,
    condition: Condition,
    operands: [Value; 2],
    assumed: Assumed,
) -> Option<bool> {
    compare(func, condition, operands, assumed, DEPTH)
}

fn compare(func: &Function, condition: Condition, operands: [Value; 2], assumed: Assumed, depth: u32) -> Option<bool> {
    let is_signed = matches!(condition, Condition::SLt | Condition::SLe);
    // With the sign bit flipped, signed numbers are in unsigned order.
    let flip = if is_signed { func.ty(operands[0]).mask() / 2 + 1 } else { 0 };
    let [(a_low, a_high), (b_low, b_high)] =
        operands.map(|value| bounds(func, value, assumed, depth)).map(|(low, high)| (low ^ flip, high ^ flip));
    if condition.is_float() || ((a_low ^ a_high) | (b_low ^ b_high)) & flip != 0 {
        return None;
    }
    let (is_apart, is_same) = (a_high < b_low || b_high < a_low, a_low == b_high && a_high == b_low);
    let (always, never) = match condition {
        Condition::Eq => (is_same, is_apart),
        Condition::Ne => (is_apart, is_same),
        Condition::ULt | Condition::SLt => (a_high < b_low, a_low >= b_high),
        _ => (a_high <= b_low, a_low > b_high),
    };
    (always || never).then_some(always)
}

fn bounds(func: &Function, value: Value, assumed: Assumed, depth: u32) -> (u64, u64) {
    let known = assumed.iter().find(|&&(other, _)| other == value).map(|&(_, bits)| bits);
    if let Some(bits) = known.or(func.as_constant(value)) {
        return (bits, bits);
    }
    let ty = func.ty(value);
    let derived = || {
        let (op, args) = func.expression(value).filter(|_| depth > 0)?;
        let of = |index: usize| bounds(func, args[index], assumed, depth - 1);
        match op {
            Op::Binary(op @ (Add | Mul | Shl)) => {
                let ((a_low, a_high), (b_low, b_high)) = (of(0), of(1));
                let exact = |a: u64, b: u64| match op {
                    Add => u128::from(a) + u128::from(b),
                    Mul => u128::from(a) * u128::from(b),
                    _ => u128::from(a) << b.min(64),
                };
                // The order holds if both ends wrap equally often.
                let (low, high) = (exact(a_low, b_low), exact(a_high, b_high));
                (low >> ty.bits() == high >> ty.bits()).then(|| (low as u64 & ty.mask(), high as u64 & ty.mask()))
            }
            Op::Binary(op @ (And | Or)) if ty == Type::I1 => {
                let ((a_low, a_high), (b_low, b_high)) = (of(0), of(1));
                Some((eval::binary(op, ty, a_low, b_low), eval::binary(op, ty, a_high, b_high)))
            }
            Op::Binary(Xor) if ty == Type::I1 && of(1) == (1, 1) => Some((1 - of(0).1, 1 - of(0).0)),
            Op::Convert(Conversion::ZeroExtend) => Some(of(0)),
            Op::Compare(condition) => compare(func, condition, [args[0], args[1]], assumed, depth - 1)
                .map(|holds| (holds.into(), holds.into())),
            _ => None,
        }
    };
    derived().unwrap_or_else(|| (0, possible_bits(func, value)))
}
