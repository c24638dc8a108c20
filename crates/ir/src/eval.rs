//! What the arithmetic operations compute. Operands and results have the bits above their width zero.
//!
//! All of it inlines, so that a caller with a constant operation and type gets a plain expression.

use half::f16;

use crate::{AtomicOp, BinaryOp, Condition, Conversion, Op, Type, UnaryOp};

pub use crate::soft_float::soft;

/// Evaluates the expression in `f32` or `f64`, as the type says, with the named operands read as floats.
macro_rules! in_float {
    ($ty:expr, $($operand:ident),+ => $expression:expr) => {
        if $ty == Type::I32 {
            $(let $operand = f32::from_bits($operand as u32);)+
            Bits::bits($expression)
        } else {
            $(let $operand = f64::from_bits($operand);)+
            Bits::bits($expression)
        }
    };
}

trait Bits {
    fn bits(self) -> u64;
}

macro_rules! bits {
    ($($ty:ty: $value:ident => $bits:expr;)*) => {
        $(impl Bits for $ty {
            #[inline(always)]
            fn bits(self) -> u64 {
                let $value = self;
                $bits
            }
        })*
    };
}

bits! {
    f32: x => x.to_bits().into();
    f64: x => x.to_bits();
    bool: x => x.into();
    u64: x => x;
}

/// The result of an operation for which [`Op::is_arithmetic`] holds. `operand` is the type of the last argument.
pub fn evaluate(op: Op, operand: Type, result: Type, args: &[u64]) -> Option<u64> {
    Some(match (op, args) {
        (Op::Unary(op), &[a]) => unary(op, result, a),
        (Op::Binary(op), &[a, b]) => binary(op, result, a, b),
        (Op::Fma, &[a, b, c]) => fma(result, a, b, c),
        (Op::Compare(condition), &[a, b]) => compare(condition, operand, a, b).into(),
        (Op::Select, &[condition, a, b]) => [b, a][condition as usize],
        (Op::Convert(conversion), &[a]) => convert(conversion, operand, result, a),
        (Op::Soft(op, rounding), _) => soft(op, rounding, result, args),
        _ => return None,
    })
}

#[inline(always)]
pub fn unary(op: UnaryOp, ty: Type, a: u64) -> u64 {
    let sign = 1 << (ty.bits() - 1);
    match op {
        UnaryOp::Popcount => a.count_ones().into(),
        UnaryOp::LeadingZeros => (a.leading_zeros() - (64 - ty.bits())).into(),
        UnaryOp::BitReverse => a.reverse_bits() >> (64 - ty.bits()),
        UnaryOp::FNeg => a ^ sign,
        UnaryOp::FAbs => a & !sign,
        UnaryOp::FSqrt => in_float!(ty, a => a.sqrt()),
        UnaryOp::Floor => in_float!(ty, a => a.floor()),
        UnaryOp::Ceil => in_float!(ty, a => a.ceil()),
        UnaryOp::RoundToZero => in_float!(ty, a => a.trunc()),
        UnaryOp::RoundToEven => in_float!(ty, a => a.round_ties_even()),
    }
}

#[inline(always)]
pub fn binary(op: BinaryOp, ty: Type, a: u64, b: u64) -> u64 {
    let (signed_a, signed_b, width) = (ty.sign_extend(a), ty.sign_extend(b), ty.bits());
    let result = match op {
        BinaryOp::Add => a.wrapping_add(b),
        BinaryOp::Sub => a.wrapping_sub(b),
        BinaryOp::Mul => a.wrapping_mul(b),
        BinaryOp::UMulHigh => ((u128::from(a) * u128::from(b)) >> width) as u64,
        BinaryOp::SMulHigh => ((i128::from(signed_a) * i128::from(signed_b)) >> width) as u64,
        BinaryOp::UDiv => a.checked_div(b).unwrap_or(u64::MAX),
        BinaryOp::URem => a.checked_rem(b).unwrap_or(a),
        BinaryOp::SDiv if b == 0 => u64::MAX,
        BinaryOp::SRem if b == 0 => a,
        BinaryOp::SDiv => signed_a.wrapping_div(signed_b) as u64,
        BinaryOp::SRem => signed_a.wrapping_rem(signed_b) as u64,
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        BinaryOp::Shl | BinaryOp::LShr if b >= width.into() => 0,
        BinaryOp::Shl => a << b,
        BinaryOp::LShr => a >> b,
        BinaryOp::AShr => (signed_a >> b.min(63)) as u64,
        BinaryOp::UMin => a.min(b),
        BinaryOp::UMax => a.max(b),
        BinaryOp::SMin => signed_a.min(signed_b) as u64,
        BinaryOp::SMax => signed_a.max(signed_b) as u64,
        BinaryOp::FAdd => in_float!(ty, a, b => a + b),
        BinaryOp::FSub => in_float!(ty, a, b => a - b),
        BinaryOp::FMul => in_float!(ty, a, b => a * b),
        BinaryOp::FDiv => in_float!(ty, a, b => a / b),
        BinaryOp::FMin => {
            in_float!(ty, a, b => if a < b || b.is_nan() || (a == b && a.is_sign_negative()) { a } else { b })
        }
        BinaryOp::FMax => {
            in_float!(ty, a, b => if a > b || b.is_nan() || (a == b && a.is_sign_positive()) { a } else { b })
        }
    };
    result & ty.mask()
}

#[inline(always)]
pub fn fma(ty: Type, a: u64, b: u64, c: u64) -> u64 {
    in_float!(ty, a, b, c => a.mul_add(b, c))
}

#[inline(always)]
pub fn compare(condition: Condition, ty: Type, a: u64, b: u64) -> bool {
    match condition {
        Condition::Eq => a == b,
        Condition::Ne => a != b,
        Condition::ULt => a < b,
        Condition::ULe => a <= b,
        Condition::SLt => ty.sign_extend(a) < ty.sign_extend(b),
        Condition::SLe => ty.sign_extend(a) <= ty.sign_extend(b),
        Condition::FEq => in_float!(ty, a, b => a == b) != 0,
        Condition::FNe => in_float!(ty, a, b => a.partial_cmp(&b).is_some_and(|order| order.is_ne())) != 0,
        Condition::FLt => in_float!(ty, a, b => a < b) != 0,
        Condition::FLe => in_float!(ty, a, b => a <= b) != 0,
        Condition::FUnordered => in_float!(ty, a, b => a.is_nan() || b.is_nan()) != 0,
    }
}

#[inline(always)]
pub fn convert(conversion: Conversion, from: Type, to: Type, a: u64) -> u64 {
    let narrow = to == Type::I32;
    let result = match conversion {
        Conversion::ZeroExtend | Conversion::Truncate => a,
        Conversion::SignExtend => from.sign_extend(a) as u64,
        Conversion::SignedToFloat if narrow => (from.sign_extend(a) as f32).bits(),
        Conversion::SignedToFloat => (from.sign_extend(a) as f64).bits(),
        Conversion::UnsignedToFloat if narrow => (a as f32).bits(),
        Conversion::UnsignedToFloat => (a as f64).bits(),
        Conversion::FloatToSigned if narrow => in_float!(from, a => a as i32 as u64),
        Conversion::FloatToSigned => in_float!(from, a => a as i64 as u64),
        Conversion::FloatToUnsigned if narrow => in_float!(from, a => u64::from(a as u32)),
        Conversion::FloatToUnsigned => in_float!(from, a => a as u64),
        Conversion::FloatToFloat => match (from, to) {
            (Type::I16, _) => f16::from_bits(a as u16).to_f32().bits(),
            (_, Type::I16) => f16::from_f32(f32::from_bits(a as u32)).to_bits().into(),
            (Type::I32, _) => f64::from(f32::from_bits(a as u32)).bits(),
            _ => (f64::from_bits(a) as f32).bits(),
        },
    };
    result & to.mask()
}

/// What an atomic leaves in memory that held `old`. Only [`AtomicOp::CompareExchange`] reads `new`.
#[inline(always)]
pub fn atomic(op: AtomicOp, ty: Type, old: u64, operand: u64, new: u64) -> u64 {
    match op {
        AtomicOp::Exchange => operand,
        AtomicOp::CompareExchange if old == operand => new,
        AtomicOp::Increment if old >= operand => 0,
        AtomicOp::Increment => old + 1,
        AtomicOp::Decrement if old == 0 || old > operand => operand,
        AtomicOp::Decrement => old - 1,
        _ => op.as_binary().map_or(old, |op| binary(op, ty, old, operand)),
    }
}

impl AtomicOp {
    /// The operation that combines the old value and the operand, where one does.
    #[inline(always)]
    pub fn as_binary(self) -> Option<BinaryOp> {
        Some(match self {
            AtomicOp::Add => BinaryOp::Add,
            AtomicOp::And => BinaryOp::And,
            AtomicOp::Or => BinaryOp::Or,
            AtomicOp::Xor => BinaryOp::Xor,
            AtomicOp::UMin => BinaryOp::UMin,
            AtomicOp::UMax => BinaryOp::UMax,
            AtomicOp::SMin => BinaryOp::SMin,
            AtomicOp::SMax => BinaryOp::SMax,
            AtomicOp::FAdd => BinaryOp::FAdd,
            AtomicOp::Exchange | AtomicOp::CompareExchange | AtomicOp::Increment | AtomicOp::Decrement => return None,
        })
    }
}
