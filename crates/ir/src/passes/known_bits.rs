//! Which bits of a value can be set.

use crate::BinaryOp::*;
use crate::*;

const DEPTH: u32 = 6;

/// A mask outside which the value is always zero, so also an upper bound.
pub(super) fn possible_bits(func: &Function, value: Value) -> u64 {
    search(func, value, DEPTH)
}

fn search(func: &Function, value: Value, depth: u32) -> u64 {
    let ty = func.ty(value);
    let Some((op, args)) = func.expression(value).filter(|_| depth > 0) else {
        return func.as_constant(value).unwrap_or(ty.mask());
    };
    let bits = |index: usize| search(func, args[index], depth - 1);
    let between = |zeros: u32, bound: Option<u64>| {
        let below = u64::MAX.checked_shr(bound.map_or(0, u64::leading_zeros)).unwrap_or(0);
        below & u64::MAX.checked_shl(zeros).unwrap_or(0)
    };
    let possible = match op {
        Op::Binary(And) => bits(0) & bits(1),
        Op::Binary(Or | Xor | UMax) => bits(0) | bits(1),
        Op::Select => bits(1) | bits(2),
        Op::Binary(op @ (Shl | LShr)) if let Some(by) = func.as_constant(args[1]) => eval::binary(op, ty, bits(0), by),
        Op::Binary(Add) => {
            let (a, b) = (bits(0), bits(1));
            if a & b == 0 { a | b } else { between((a | b).trailing_zeros(), a.checked_add(b)) }
        }
        Op::Binary(Mul) => {
            let (a, b) = (bits(0), bits(1));
            between(a.trailing_zeros() + b.trailing_zeros(), a.checked_mul(b))
        }
        Op::Binary(LShr) => between(0, Some(bits(0))),
        Op::Binary(URem) if let Some(divisor @ 1..) = func.as_constant(args[1]) => between(0, Some(divisor - 1)),
        Op::Convert(Conversion::ZeroExtend | Conversion::Truncate) => bits(0),
        Op::Convert(Conversion::SignExtend) => func.ty(args[0]).sign_extend(bits(0)) as u64,
        _ => u64::MAX,
    };
    possible & ty.mask()
}
