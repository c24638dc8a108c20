//! Float operations in a chosen rounding mode.

use std::cmp::Ordering;

use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert, Round};

use crate::{Rounding, SoftOp, Type};

/// The result of [`crate::Op::Soft`].
pub fn soft(op: SoftOp, rounding: Rounding, result: Type, args: &[u64]) -> u64 {
    let round = match rounding {
        Rounding::Nearest => Round::NearestTiesToEven,
        Rounding::Zero => Round::TowardZero,
        Rounding::Down => Round::TowardNegative,
        Rounding::Up => Round::TowardPositive,
    };
    match result {
        Type::I16 if op == SoftOp::NarrowToBfloat => in_format::<BFloat>(op, round, args),
        Type::I16 => in_format::<Half>(op, round, args),
        Type::I32 => in_format::<Single>(op, round, args),
        _ => in_format::<Double>(op, round, args),
    }
}

fn in_format<F: Float + FloatConvert<Double>>(op: SoftOp, round: Round, args: &[u64]) -> u64
where
    Double: FloatConvert<F>,
{
    let arg = |index: usize| F::from_bits(args[index].into());
    let result = match op {
        SoftOp::Add => arg(0).add_r(arg(1), round).value,
        SoftOp::Mul => arg(0).mul_r(arg(1), round).value,
        SoftOp::Div => arg(0).div_r(arg(1), round).value,
        SoftOp::Fma => arg(0).mul_add_r(arg(1), arg(2), round).value,
        // A double has over twice the digits of the narrower formats, so rounding twice does no harm.
        SoftOp::Sqrt => convert(square_root(convert(arg(0), round), round), round),
        SoftOp::FromSigned => F::from_i128_r((args[0] as i64).into(), round).value,
        SoftOp::FromUnsigned => F::from_u128_r(args[0].into(), round).value,
        SoftOp::Narrow | SoftOp::NarrowToBfloat => convert(Double::from_bits(args[0].into()), round),
    };
    result.to_bits() as u64
}

fn convert<From: FloatConvert<To>, To: Float>(value: From, round: Round) -> To {
    value.convert_r(round, &mut false).value
}

/// Takes the hardware's nearest root, and steps to its neighbour if it lies on the wrong side of the true one.
fn square_root(value: Double, round: Round) -> Double {
    let root = Double::from_bits(f64::from_bits(value.to_bits() as u64).sqrt().to_bits().into());
    let wide_root: Quad = convert(root, round);
    let exact_square = (wide_root * wide_root).value;
    match (exact_square.partial_cmp(&convert(value, round)), round) {
        (Some(Ordering::Less), Round::TowardPositive) => root.next_up().value,
        (Some(Ordering::Greater), Round::TowardNegative | Round::TowardZero) => root.next_down().value,
        _ => root,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The results when rounding to nearest, towards zero, down and up.
    fn rounded(op: SoftOp, result: Type, args: &[u64]) -> Vec<u64> {
        Rounding::ALL.iter().map(|&rounding| soft(op, rounding, result, args)).collect()
    }

    fn single(value: f32) -> u64 {
        value.to_bits().into()
    }

    #[test]
    fn arithmetic_rounds_as_told() {
        let third = 0xbeaa_aaaa;
        assert_eq!(rounded(SoftOp::Div, Type::I32, &[single(-1.0), single(3.0)]), [third + 1, third, third + 1, third]);
        assert_eq!(rounded(SoftOp::Add, Type::I32, &[single(1.0), single(-1.0)]), [0, 0, single(-0.0), 0]);
        let (max, infinity) = (single(f32::MAX), single(f32::INFINITY));
        assert_eq!(rounded(SoftOp::Mul, Type::I32, &[max, max]), [infinity, max, max, infinity]);
        let one = 1f64.to_bits();
        assert_eq!(rounded(SoftOp::Fma, Type::I64, &[1, 1, one]), [one, one, one, one + 1]);
    }

    #[test]
    fn square_roots_bracket_the_true_one() {
        let root = 2f64.sqrt().to_bits();
        assert_eq!(rounded(SoftOp::Sqrt, Type::I64, &[2f64.to_bits()]), [root, root - 1, root - 1, root]);
        let root = single(2f32.sqrt());
        assert_eq!(rounded(SoftOp::Sqrt, Type::I32, &[single(2.0)]), [root, root, root, root + 1]);
        for exact in [9.0, -0.0, f32::INFINITY] {
            assert_eq!(rounded(SoftOp::Sqrt, Type::I32, &[single(exact)]), [single(exact.sqrt()); 4]);
        }
        assert!(f32::from_bits(soft(SoftOp::Sqrt, Rounding::Up, Type::I32, &[single(-1.0)]) as u32).is_nan());
    }

    #[test]
    fn conversions_round_once() {
        let low = single(-16_777_216.0);
        assert_eq!(rounded(SoftOp::FromSigned, Type::I32, &[-16_777_217i64 as u64]), [low, low, low + 1, low]);
        assert_eq!(rounded(SoftOp::FromUnsigned, Type::I16, &[u64::MAX]), [0x7c00, 0x7bff, 0x7bff, 0x7c00]);
        let above_tie = |fraction: f64| [(1.0 + fraction).to_bits() + 1];
        assert_eq!(rounded(SoftOp::Narrow, Type::I16, &above_tie(1.0 / 2048.0)), [0x3c01, 0x3c00, 0x3c00, 0x3c01]);
        assert_eq!(soft(SoftOp::NarrowToBfloat, Rounding::Nearest, Type::I16, &above_tie(1.0 / 256.0)), 0x3f81);
    }
}
