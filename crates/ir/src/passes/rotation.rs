//! Puts together the 64-bit rotations that PTX spells with 32-bit halves. In vectors, halves are costly to take apart.

use super::simplify::Simplifier;
use crate::BinaryOp::*;
use crate::*;

const DEPTH: u32 = 10;

/// For each bit, the bit of another value that it is a copy of, or nothing if it is zero.
type Sources = [Option<(Value, u32)>; 64];

/// The rotation that joining the halves `a` and `b` completes, if it does.
pub(super) fn recognise_rotation(simplifier: &mut Simplifier, a: Value, b: Value) -> Option<Value> {
    let func = &*simplifier.builder.func;
    let is_high_half =
        |value| func.with_constant(Shl, value).is_some_and(|(half, by)| by == 32 && is_extension(func, half));
    if func.ty(a) != Type::I64 || !(is_high_half(a) || is_high_half(b)) {
        return None;
    }
    let sources = join(trace(func, a, DEPTH), trace(func, b, DEPTH))?;
    let (whole, right) = sources[0]?;
    if !(0..).zip(sources).all(|(bit, source)| source == Some((whole, (bit + right) % 64))) {
        return None;
    }
    let low = simplifier.binary_with(LShr, whole, right.into());
    let high = simplifier.binary_with(Shl, whole, (64 - right).into());
    Some(simplifier.binary(Or, low, high))
}

fn is_extension(func: &Function, value: Value) -> bool {
    matches!(func.expression(value), Some((Op::Convert(Conversion::ZeroExtend), _)))
}

/// The sum, or the `or`, of values that have no bit in common.
fn join(a: Sources, b: Sources) -> Option<Sources> {
    a.iter().zip(&b).all(|(a, b)| a.is_none() || b.is_none()).then(|| std::array::from_fn(|bit| a[bit].or(b[bit])))
}

fn trace(func: &Function, value: Value, depth: u32) -> Sources {
    let moved = || {
        let (op, args) = func.expression(value).filter(|_| depth > 0)?;
        let of = |index: usize| trace(func, args[index], depth - 1);
        let shifted = |bits: Sources, right: i64| {
            std::array::from_fn(|bit| *bits.get(usize::try_from(bit as i64 + right).ok()?)?)
        };
        match op {
            Op::Convert(Conversion::ZeroExtend | Conversion::Truncate) => Some(of(0)),
            Op::Binary(Shl) => func.as_constant(args[1]).map(|by| shifted(of(0), -(by.min(64) as i64))),
            Op::Binary(LShr) => func.as_constant(args[1]).map(|by| shifted(of(0), by.min(64) as i64)),
            Op::Binary(Or | Add) => join(of(0), of(1)),
            _ => None,
        }
    };
    let mut sources = moved().unwrap_or_else(|| std::array::from_fn(|bit| Some((value, bit as u32))));
    sources[func.ty(value).bits() as usize..].fill(None);
    sources
}
