//! Float formats: 16-bit floats are computed in `f32`, and rounded back exactly once.

use warploom_ir::{BinaryOp, Condition, Conversion, Op, Rounding, SoftOp, Type};

use crate::emit::{Term, Terms};
use crate::lower::Site;
use crate::scalar::{Kind, Scalar};

/// The one NaN that 16-bit arithmetic gives.
pub const SHORT_NAN: u64 = 0x7fff;

pub fn rounding(site: &Site) -> Option<Rounding> {
    site.take(Rounding::from_name)
}

pub fn soft<'e>(op: SoftOp, rounding: Rounding, args: &[Term<'e>], result: Type) -> Term<'e> {
    args[0].emit.op(Op::Soft(op, rounding), args, result)
}

/// The elements of a pair, or the one element of another type.
pub fn elements(term: Term, scalar: Scalar) -> Terms {
    term.split(scalar.element().ty)
}

/// Applies `operation` to the elements of the operands, place by place.
pub fn map_elements<'e, const N: usize>(
    operands: [Term<'e>; N],
    scalar: Scalar,
    operation: impl Fn([Term<'e>; N]) -> Term<'e>,
) -> Term<'e> {
    let split = operands.map(|operand| elements(operand, scalar));
    let results: Terms = (0..split[0].len()).map(|place| operation(split.each_ref().map(|it| it[place]))).collect();
    Term::join(&results, scalar.ty)
}

/// One element as an `f32` or `f64` of the same value.
pub fn widen(element: Term, kind: Kind) -> Term {
    match kind {
        Kind::Half => element.convert(Conversion::FloatToFloat, Type::I32),
        Kind::Bfloat => element.to(Type::I32) << 16,
        _ => element,
    }
}

/// Rounds an `f32` or `f64` to one element of another format, or widens it.
pub fn round_to(x: Term, to: Scalar, rounding: Rounding) -> Term {
    let to = to.element();
    let double = || if x.ty == Type::I64 { x } else { x.convert(Conversion::FloatToFloat, Type::I64) };
    let single = || if x.ty == Type::I32 { x } else { narrow_to_odd(x) };
    let rounded = match (to.kind, rounding) {
        _ if to.ty == x.ty => return x,
        _ if to.ty == Type::I64 => return double(),
        (Kind::Half, Rounding::Nearest) => single().convert(Conversion::FloatToFloat, to.ty),
        (Kind::Bfloat, Rounding::Nearest) => {
            let bits = single();
            ((bits + 0x7fff + ((bits >> 16) & 1)) >> 16).to(to.ty)
        }
        (Kind::Bfloat, _) => soft(SoftOp::NarrowToBfloat, rounding, &[double()], to.ty),
        (_, Rounding::Nearest) => x.convert(Conversion::FloatToFloat, to.ty),
        _ => soft(SoftOp::Narrow, rounding, &[double()], to.ty),
    };
    if to.is_short_float() { rounded.unless(x.is_nan(), SHORT_NAN) } else { rounded }
}

/// Turns a result that was rounded to nearest into the one rounded to odd, given what the rounding lost. Rounding
/// that again, to a much shorter format, gives what one rounding of the exact value would.
fn to_odd<'e>(nearest: Term<'e>, lost: Term<'e>) -> Term<'e> {
    let rounded_outwards = nearest.is_negative() ^ lost.is_negative();
    lost.fne(0.0).select((nearest - rounded_outwards.to(nearest.ty)) | 1, nearest)
}

fn narrow_to_odd(x: Term) -> Term {
    let nearest = x.convert(Conversion::FloatToFloat, Type::I32);
    to_odd(nearest, x.fsub(nearest.convert(Conversion::FloatToFloat, Type::I64)))
}

/// `a * b + c` of widened 16-bit floats, rounded to odd.
pub fn short_fma(operands: [Term; 3], kind: Kind) -> Term {
    // The product has to be exact, and that of two bfloats may leave the range of `f32`.
    let [a, b, c] =
        operands.map(|x| if kind == Kind::Bfloat { x.convert(Conversion::FloatToFloat, Type::I64) } else { x });
    let product = a.fmul(b);
    let sum = product.fadd(c);
    let share = sum.fsub(product);
    to_odd(sum, product.fsub(sum.fsub(share)).fadd(c.fsub(share)))
}

/// Turns a subnormal element into the zero of its sign.
pub fn flush(element: Term, kind: Kind) -> Term {
    let exponent = match kind {
        Kind::Half => 0x7c00,
        Kind::Bfloat => 0x7f80,
        _ => return element.flush(),
    };
    element.unless((element & exponent).eq(0), element & element.sign_bit())
}

/// The modifiers that tidy an instruction's inputs and its result.
#[derive(Clone, Copy, Default)]
pub struct Finish {
    pub flushes: bool,
    saturates: bool,
    rectifies: bool,
}

impl Finish {
    pub fn take(site: &Site) -> Finish {
        Finish { flushes: site.flag("ftz"), saturates: site.flag("sat"), rectifies: site.flag("relu") }
    }

    /// An element as an `f32` or `f64`.
    pub fn input(self, element: Term, scalar: Scalar) -> Term {
        widen(if self.flushes { flush(element, scalar.kind) } else { element }, scalar.kind)
    }

    /// An `f32` or `f64` as an element.
    pub fn output(self, mut x: Term, scalar: Scalar, rounding: Rounding) -> Term {
        if self.saturates {
            x = x.fgt(0.0).select(x.binary(BinaryOp::FMin, 1.0), 0.0);
        }
        if self.rectifies {
            x = x.unless(x.compare(Condition::FLe, 0.0), 0.0);
        }
        let element = round_to(x, scalar, rounding);
        if self.flushes { flush(element, scalar.kind) } else { element }
    }

    /// Applies an operation on `f32` or `f64` to operands of any float type.
    pub fn apply<'e, const N: usize>(
        self,
        operands: [Term<'e>; N],
        scalar: Scalar,
        operation: impl Fn([Term<'e>; N]) -> Term<'e>,
    ) -> Term<'e> {
        map_elements(operands, scalar, |elements| {
            self.output(operation(elements.map(|element| self.input(element, scalar))), scalar, Rounding::Nearest)
        })
    }
}
