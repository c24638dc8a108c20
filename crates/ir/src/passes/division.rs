//! Turns the multiplications and shifts that stand for a division by a constant back into that division.
//!
//! A quotient of neighbouring indices is nearly always the same across lanes, which its pieces do not show. The back
//! end expands the division again.

use super::simplify::Simplifier;
use crate::BinaryOp::*;
use crate::*;

/// The quotient or remainder that `a op b` completes, if it does.
pub(super) fn recognise_division(simplifier: &mut Simplifier, op: BinaryOp, a: Value, b: Value) -> Option<Value> {
    let func = &*simplifier.builder.func;
    if func.ty(a) != Type::I32 {
        return None;
    }
    let (op, dividend, divisor) = match op {
        LShr => unsigned_quotient(func, a, func.as_constant(b)?)?,
        AShr => signed_power_of_two(func, a, func.as_constant(b)?)?,
        Add => [(a, b), (b, a)]
            .into_iter()
            .find_map(|(a, b)| signed_quotient(func, a, b).or(remainder(func, a, b, true)))?,
        Sub => match func.expression(b) {
            Some((Op::Binary(Mul), &[x, y])) if let Some((op, divisor)) = any_remainder(func, a, x, y) => {
                return Some(simplifier.binary(op, a, divisor));
            }
            _ => remainder(func, a, b, false)?,
        },
        _ => return None,
    };
    Some(simplifier.binary_with(op, dividend, divisor))
}

type Division = (BinaryOp, Value, u64);

/// The divisor for which `x * magic >> shift` is the quotient of every `x` up to `limit`.
fn exact_divisor(magic: u64, shift: u64, limit: u128) -> Option<u64> {
    let power = 1u128.checked_shl(u32::try_from(shift).ok().filter(|&shift| shift < 64)?)?;
    let divisor = power.div_ceil(magic.max(1).into());
    let excess = divisor * u128::from(magic) - power;
    (excess > 0 && excess * limit < power && divisor < 1 << 31).then_some(divisor as u64)
}

fn unsigned_quotient(func: &Function, high: Value, shift: u64) -> Option<Division> {
    let (x, magic) = func.with_constant(UMulHigh, high)?;
    Some((UDiv, x, exact_divisor(magic, 32 + shift, u32::MAX.into())?))
}

/// `(high >> shift) + sign(high)`, where `high` is the upper half of `x * magic`.
fn signed_quotient(func: &Function, shifted: Value, sign: Value) -> Option<Division> {
    let (high, _) = func.with_constant(LShr, sign).filter(|&(_, by)| by == 31)?;
    let (_, shift) =
        Some((high, 0)).filter(|_| shifted == high).or(func.with_constant(AShr, shifted).filter(|s| s.0 == high))?;
    let (x, magic) = match func.expression(high)? {
        // A magic number with its top bit set reads as negative, and adding `x` makes up for that.
        (Op::Binary(Add), &[product, x]) => {
            func.with_constant(SMulHigh, product).filter(|p| p.0 == x && p.1 >> 31 == 1)?
        }
        _ => func.with_constant(SMulHigh, high).filter(|product| product.1 >> 31 == 0)?,
    };
    Some((SDiv, x, exact_divisor(magic, 32 + shift, 1 << 31)?))
}

/// `(x + bias) >> shift`, where the bias is `2^shift - 1` for a negative `x`.
fn signed_power_of_two(func: &Function, biased: Value, shift: u64) -> Option<Division> {
    let (Op::Binary(Add), &[x, bias]) = func.expression(biased)? else { return None };
    let (sign, by) = func.with_constant(LShr, bias).filter(|&(_, by)| by + shift == 32 && (1..31).contains(&shift))?;
    let is_sign = func.with_constant(AShr, sign) == Some((x, 31)) || (sign == x && by == 31);
    is_sign.then(|| (SDiv, x, 1 << shift))
}

/// `x - x / d * d` for a constant `d`, or `x + x / d * -d` if `negated`.
fn remainder(func: &Function, x: Value, product: Value, negated: bool) -> Option<Division> {
    if let Some((biased, mask)) = func.with_constant(And, product).filter(|_| !negated) {
        let (_, dividend, divisor) = signed_power_of_two(func, biased, mask.trailing_zeros().into())?;
        return (dividend == x && mask + divisor == 1 << 32).then_some((SRem, x, divisor));
    }
    let shifted =
        || func.with_constant(Shl, product).filter(|&(_, by)| by < 32).map(|(quotient, by)| (quotient, 1 << by));
    let (quotient, factor) = func.with_constant(Mul, product).or_else(shifted)?;
    let divisor = if negated { factor.wrapping_neg() & Type::I32.mask() } else { factor };
    let divides = |op| func.with_constant(op, quotient) == Some((x, divisor));
    [(UDiv, URem), (SDiv, SRem)].into_iter().find(|&(op, _)| divides(op)).map(|(_, op)| (op, x, divisor))
}

/// The remainder and divisor for which `a * b` is `x / d * d`.
fn any_remainder(func: &Function, x: Value, a: Value, b: Value) -> Option<(BinaryOp, Value)> {
    [(a, b), (b, a)].into_iter().find_map(|(quotient, divisor)| match func.expression(quotient)? {
        (Op::Binary(UDiv), args) if args == [x, divisor] => Some((URem, divisor)),
        (Op::Binary(SDiv), args) if args == [x, divisor] => Some((SRem, divisor)),
        _ => None,
    })
}
