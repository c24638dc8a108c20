//! The arithmetic of `OpSpecConstantOp`.

use half::f16;
use spirv::Op;

use crate::error::{Result, unsupported};
use crate::types::Number;
use crate::value::Value;

/// An operand, read in each way.
#[derive(Clone, Copy)]
struct Scalar {
    unsigned: u64,
    signed: i64,
    real: f64,
}

impl Scalar {
    fn new(value: &Value) -> Result<Self> {
        let (unsigned, bits) = (value.bits()?, value.ty.number()?.bits);
        let real = match bits {
            16 => f16::from_bits(unsigned as u16).to_f64(),
            32 => f32::from_bits(unsigned as u32).into(),
            _ => f64::from_bits(unsigned),
        };
        Ok(Self { unsigned, signed: (unsigned << (64 - bits)) as i64 >> (64 - bits), real })
    }
}

/// The bits above the result's width are arbitrary. An undefined result is zero.
pub fn evaluate(op: Op, result: Number, operands: &[&Value]) -> Result<u64> {
    let operands = operands.iter().map(|value| Scalar::new(value)).collect::<Result<Vec<_>>>()?;
    let bits = match operands[..] {
        [x] => unary(op, result, x),
        [x, y] => on_integers(op, x, y).or_else(|| Some(rounded(on_reals(op, x.real, y.real)?, result))),
        [condition, x, y] if op == Op::Select => Some(if condition.unsigned != 0 { x.unsigned } else { y.unsigned }),
        _ => None,
    };
    bits.map_or_else(|| unsupported(format_args!("Op{op:?} of {} constants", operands.len())), Ok)
}

/// A double has over twice the digits of a float, so a result that was computed as one is still rounded correctly.
fn rounded(real: f64, result: Number) -> u64 {
    match result.bits {
        16 => f16::from_f64(real).to_bits().into(),
        32 => (real as f32).to_bits().into(),
        _ => real.to_bits(),
    }
}

fn unary(op: Op, result: Number, x: Scalar) -> Option<u64> {
    let from_integer =
        |whole: i128| rounded(if result.bits == 32 { (whole as f32).into() } else { whole as f64 }, result);
    Some(match op {
        Op::UConvert | Op::Bitcast => x.unsigned,
        Op::SConvert => x.signed as u64,
        Op::SNegate => x.unsigned.wrapping_neg(),
        Op::Not | Op::LogicalNot => !x.unsigned,
        Op::FNegate => x.unsigned ^ 1 << (result.bits - 1),
        Op::FConvert => rounded(x.real, result),
        Op::ConvertFToU => x.real as u64,
        Op::ConvertFToS => x.real as i64 as u64,
        Op::ConvertUToF => from_integer(x.unsigned.into()),
        Op::ConvertSToF => from_integer(x.signed.into()),
        _ => return None,
    })
}

fn on_integers(op: Op, x: Scalar, y: Scalar) -> Option<u64> {
    let (a, b) = (x.unsigned, y.unsigned);
    let remainder = x.signed.checked_rem(y.signed).unwrap_or(0);
    Some(match op {
        Op::IAdd => a.wrapping_add(b),
        Op::ISub => a.wrapping_sub(b),
        Op::IMul => a.wrapping_mul(b),
        Op::UDiv => a.checked_div(b).unwrap_or(0),
        Op::UMod => a.checked_rem(b).unwrap_or(0),
        Op::SDiv => x.signed.checked_div(y.signed).unwrap_or(0) as u64,
        Op::SMod if remainder != 0 && (remainder < 0) != (y.signed < 0) => (remainder + y.signed) as u64,
        Op::SRem | Op::SMod => remainder as u64,
        Op::ShiftLeftLogical => a.wrapping_shl(b as u32),
        Op::ShiftRightLogical => a.wrapping_shr(b as u32),
        Op::ShiftRightArithmetic => x.signed.wrapping_shr(b as u32) as u64,
        Op::BitwiseAnd | Op::LogicalAnd => a & b,
        Op::BitwiseOr | Op::LogicalOr => a | b,
        Op::BitwiseXor => a ^ b,
        Op::IEqual | Op::LogicalEqual => (a == b).into(),
        Op::INotEqual | Op::LogicalNotEqual => (a != b).into(),
        Op::ULessThan => (a < b).into(),
        Op::ULessThanEqual => (a <= b).into(),
        Op::UGreaterThan => (a > b).into(),
        Op::UGreaterThanEqual => (a >= b).into(),
        Op::SLessThan => (x.signed < y.signed).into(),
        Op::SLessThanEqual => (x.signed <= y.signed).into(),
        Op::SGreaterThan => (x.signed > y.signed).into(),
        Op::SGreaterThanEqual => (x.signed >= y.signed).into(),
        _ => return None,
    })
}

fn on_reals(op: Op, x: f64, y: f64) -> Option<f64> {
    let remainder = x % y;
    Some(match op {
        Op::FAdd => x + y,
        Op::FSub => x - y,
        Op::FMul => x * y,
        Op::FDiv => x / y,
        Op::FMod if remainder != 0.0 && (remainder < 0.0) != (y < 0.0) => remainder + y,
        Op::FRem | Op::FMod => remainder,
        _ => return None,
    })
}
