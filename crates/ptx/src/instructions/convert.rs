//! `cvt`, between all integer and float types.

use warploom_ir::{Conversion, Rounding, SoftOp, Type, UnaryOp};

use super::WORD;
use super::format::{self, Finish, soft};
use crate::emit::Term;
use crate::error::{Failure, Outcome};
use crate::lower::Site;
use crate::scalar::{Kind, Scalar, integer_range};

pub fn convert(site: &Site) -> Outcome {
    if site.flag("pack") {
        return pack(site);
    }
    if site.flag("tf32") {
        return to_tensor_float(site);
    }
    let to = site.scalar(|scalar| scalar != Scalar::PREDICATE)?;
    let from = site.scalar(|scalar| scalar != Scalar::PREDICATE && !scalar.is_pair())?;
    if to.is_pair() {
        let (finish, rounding) = (Finish::take(site), format::rounding(site).ok_or(Failure::Unsupported)?);
        let from = Some(from).filter(|&from| from == Scalar::F32).ok_or(Failure::Unsupported)?;
        let [high, low] = site.sources([from; 2])?.map(finite_limit(site, to)).map(|x| finish.output(x, to, rounding));
        return site.set(Term::join(&[low, high], to.ty));
    }
    let [a] = site.sources([from])?;
    let result = match (from.is_float(), to.is_float()) {
        (false, false) if site.flag("sat") => saturate(a, from, to),
        (false, false) => a.resize(to.ty, from.is_signed()),
        (false, true) => integer_to_float(site, a, from, to)?,
        (true, false) => float_to_integer(site, a, from, to)?,
        (true, true) => float_to_float(site, a, from, to),
    };
    site.write(site.operand(0)?, result, to.is_signed())
}

/// The nearest value of one integer type to a value of another.
fn saturate(mut a: Term, from: Scalar, to: Scalar) -> Term {
    let ((lowest, highest), (low, high)) = (from.range(), to.range());
    if low > lowest {
        a = a.smax(low as u64);
    }
    if high < highest {
        a = if from.is_signed() { a.smin(high as u64) } else { a.umin(high as u64) };
    }
    a.resize(to.ty, from.is_signed())
}

fn integer_to_float<'s>(site: &Site, a: Term<'s>, from: Scalar, to: Scalar) -> Outcome<Term<'s>> {
    let (rounding, signed) = (format::rounding(site).ok_or(Failure::Unsupported)?, from.is_signed());
    let nearest = |ty| {
        let conversion = if signed { Conversion::SignedToFloat } else { Conversion::UnsignedToFloat };
        a.resize(a.ty.max(Type::I32), signed).convert(conversion, ty)
    };
    let directed = |rounding, ty| {
        soft(
            if signed { SoftOp::FromSigned } else { SoftOp::FromUnsigned },
            rounding,
            &[a.resize(Type::I64, signed)],
            ty,
        )
    };
    // For a 16-bit result, the first step must not decide what the second rounds to.
    let x = match (to.kind, rounding) {
        (Kind::Float, Rounding::Nearest) => nearest(to.ty),
        (Kind::Float, _) => directed(rounding, to.ty),
        (Kind::Half, _) => nearest(Type::I32),
        _ if a.ty < Type::I64 => nearest(Type::I64),
        _ => {
            let below = directed(Rounding::Down, Type::I64);
            below.unless((below & 1).eq(0), directed(Rounding::Up, Type::I64))
        }
    };
    let mut finish = Finish::take(site);
    finish.flushes = false;
    Ok(finish.output(x, to, rounding))
}

fn integer_rounding(site: &Site) -> Option<UnaryOp> {
    site.take(|name| match name {
        "rni" => Some(UnaryOp::RoundToEven),
        "rzi" => Some(UnaryOp::RoundToZero),
        "rmi" => Some(UnaryOp::Floor),
        "rpi" => Some(UnaryOp::Ceil),
        _ => None,
    })
}

fn float_to_integer<'s>(site: &Site, a: Term<'s>, from: Scalar, to: Scalar) -> Outcome<Term<'s>> {
    let (flushes, rounding) = (site.flag("ftz"), integer_rounding(site).ok_or(Failure::Unsupported)?);
    site.ignore(|name| name == "sat");
    let x = format::widen(if flushes && from == Scalar::F32 { a.flush() } else { a }, from.kind);
    let whole = if rounding == UnaryOp::RoundToZero { x } else { x.unary(rounding) };
    let wide = Scalar { ty: to.ty.max(Type::I32), ..to };
    let conversion = if to.is_signed() { Conversion::FloatToSigned } else { Conversion::FloatToUnsigned };
    let result = saturate(whole.convert(conversion, wide.ty), wide, to);
    // Where either type has 64 bits, a NaN gives the top bit alone in place of 0.
    Ok(if x.ty.max(to.ty) == Type::I64 { result.unless(x.is_nan(), result.sign_bit()) } else { result })
}

fn float_to_float<'s>(site: &Site, a: Term<'s>, from: Scalar, to: Scalar) -> Term<'s> {
    // Here `.ftz` concerns `f32` alone, on either side.
    let mut finish = Finish::take(site);
    let x = format::widen(if finish.flushes && from == Scalar::F32 { a.flush() } else { a }, from.kind);
    finish.flushes &= to == Scalar::F32;
    let x = integer_rounding(site).map_or(x, |rounding| x.unary(rounding));
    finish.output(finite_limit(site, to)(x), to, format::rounding(site).unwrap_or(Rounding::Nearest))
}

/// With `.satfinite`, limits a float to the finite range of a 16-bit format.
fn finite_limit<'s>(site: &Site, to: Scalar) -> impl Fn(Term<'s>) -> Term<'s> + use<'s> {
    let largest = if to.kind == Kind::Half { 65504.0 } else { f64::from(f32::from_bits(0x7f7f << 16)) };
    let applies = to.is_short_float() && site.flag("satfinite");
    move |x| if applies { x.unless(x.fabs().fgt(largest), x.like(largest).with_sign_of(x)) } else { x }
}

/// Rounds an `f32` to ten bits of fraction, with ties away from zero.
fn to_tensor_float(site: &Site) -> Outcome {
    const DROPPED: u64 = (1 << 13) - 1;
    site.require(&["rna"])?;
    let [x] = site.sources([site.scalar(|scalar| scalar == Scalar::F32)?])?;
    site.set((x + DROPPED.div_ceil(2)).unless(x.is_nan(), !x.sign_bit()) & !DROPPED)
}

/// Saturates two integers and puts them below what is kept of the third operand.
fn pack(site: &Site) -> Outcome {
    site.require(&["sat"])?;
    let element = site.require(&["u16", "s16", "u8", "s8", "u4", "s4", "u2", "s2"])?;
    let (from, width) = (site.integer(WORD)?, element[1..].parse::<u64>().map_err(|_| Failure::Unsupported)?);
    let [a, b, rest] = match width {
        16 => site.sources([from; 2]).map(|[a, b]| [a, b, a.like(0)])?,
        _ => site.sources([from, from, site.integer(WORD)?])?,
    };
    let [a, b] = [a, b].map(|term| term.clamp(integer_range(width, element.starts_with('s'))) & ((1 << width) - 1));
    site.set((rest << (2 * width)) | (a << width) | b)
}
