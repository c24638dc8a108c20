//! Float arithmetic that has one right answer. A multiplication and an addition are never fused unless PTX says so.

use warploom_ir::{BinaryOp, Condition, Op, Rounding, SoftOp, UnaryOp};

use super::format::{self, Finish, soft};
use crate::emit::Term;
use crate::error::{Failure, Outcome};
use crate::lower::Site;
use crate::scalar::{Kind, Scalar};

fn is_plain_float(scalar: Scalar) -> bool {
    scalar.kind == Kind::Float
}

/// Hardware rounds to nearest, and software does the other modes.
fn rounded<'e>(nearest: Op, directed: SoftOp, rounding: Rounding, args: &[Term<'e>]) -> Term<'e> {
    match rounding {
        Rounding::Nearest => args[0].emit.op(nearest, args, args[0].ty),
        _ => soft(directed, rounding, args, args[0].ty),
    }
}

pub fn arithmetic(site: &Site) -> Outcome {
    let (scalar, finish) = (site.scalar(Scalar::is_float)?, Finish::take(site));
    let rounding = format::rounding(site).unwrap_or(Rounding::Nearest);
    if scalar.is_short_float() && rounding != Rounding::Nearest {
        return Err(Failure::Unsupported);
    }
    if matches!(site.opcode(), "fma" | "mad") {
        return site.set(finish.apply(site.sources([scalar; 3])?, scalar, |operands| match scalar.kind {
            Kind::Float => rounded(Op::Fma, SoftOp::Fma, rounding, &operands),
            kind => format::short_fma(operands, kind),
        }));
    }
    // `f32` has over twice the precision of a 16-bit float, so rounding twice is harmless here.
    site.set(finish.apply(site.sources([scalar; 2])?, scalar, |[a, b]| match site.opcode() {
        "mul" => rounded(Op::Binary(BinaryOp::FMul), SoftOp::Mul, rounding, &[a, b]),
        "add" => rounded(Op::Binary(BinaryOp::FAdd), SoftOp::Add, rounding, &[a, b]),
        _ if rounding == Rounding::Nearest => a.fsub(b),
        _ => soft(SoftOp::Add, rounding, &[a, b.fneg()], a.ty),
    }))
}

pub fn divide(site: &Site) -> Outcome {
    let (scalar, finish) = (site.scalar(is_plain_float)?, Finish::take(site));
    let is_fast = site.one_of(&["approx", "full"]) == Some("approx");
    let rounding = format::rounding(site).unwrap_or(Rounding::Nearest);
    site.set(finish.apply(site.sources([scalar; 2])?, scalar, |[a, mut b]| {
        if is_fast {
            // The manual has such a divisor act as infinite, since its reciprocal is subnormal.
            b = b.unless(b.fabs().fgt(2f64.powi(126)), b.fmul(f64::INFINITY));
        }
        rounded(Op::Binary(BinaryOp::FDiv), SoftOp::Div, rounding, &[a, b])
    }))
}

/// The `.approx` forms are computed in full, which is well within their bounds.
pub fn root_or_reciprocal(site: &Site) -> Outcome {
    let (scalar, finish) = (site.scalar(is_plain_float)?, Finish::take(site));
    let rounding = if site.flag("approx") { Some(Rounding::Nearest) } else { format::rounding(site) };
    let rounding = rounding.ok_or(Failure::Unsupported)?;
    site.set(finish.apply(site.sources([scalar])?, scalar, |[mut x]| {
        if site.opcode() != "rcp" {
            x = rounded(Op::Unary(UnaryOp::FSqrt), SoftOp::Sqrt, rounding, &[x]);
        }
        if site.opcode() != "sqrt" {
            x = rounded(Op::Binary(BinaryOp::FDiv), SoftOp::Div, rounding, &[x.like(1.0), x]);
        }
        x
    }))
}

pub fn extreme(site: &Site) -> Outcome {
    let (scalar, finish) = (site.scalar(Scalar::is_float)?, Finish::take(site));
    let op = if site.opcode() == "min" { BinaryOp::FMin } else { BinaryOp::FMax };
    let (keeps_nan, by_magnitude) = (site.flag("NaN"), site.flag("xorsign") && site.flag("abs"));
    site.set(finish.apply(site.sources([scalar; 2])?, scalar, |[a, b]| {
        let chosen = if by_magnitude { a.fabs().binary(op, b.fabs()).with_sign_of(a ^ b) } else { a.binary(op, b) };
        if keeps_nan { chosen.unless(a.compare(Condition::FUnordered, b), !a.sign_bit()) } else { chosen }
    }))
}

pub fn sign(site: &Site) -> Outcome {
    let (scalar, finish) = (site.scalar(Scalar::is_float)?, Finish::take(site));
    let op = if site.opcode() == "abs" { UnaryOp::FAbs } else { UnaryOp::FNeg };
    site.set(finish.apply(site.sources([scalar])?, scalar, |[a]| a.unary(op)))
}

pub fn copysign(site: &Site) -> Outcome {
    let [sign, magnitude] = site.sources([site.scalar(is_plain_float)?; 2])?;
    site.set(magnitude.with_sign_of(sign))
}

pub fn classify(site: &Site) -> Outcome {
    let [x] = site.sources([site.scalar(is_plain_float)?])?;
    let (is_finite, is_subnormal) = (|| x.fabs().flt(f64::INFINITY), || x.is_tiny() & x.fne(0.0));
    let holds = match site.require(&["finite", "infinite", "number", "notanumber", "normal", "subnormal"])? {
        "finite" => is_finite(),
        "infinite" => x.fabs().feq(f64::INFINITY),
        "number" => x.feq(x),
        "notanumber" => x.is_nan(),
        // The manual counts zero as normal.
        "normal" => is_finite() & !is_subnormal(),
        _ => is_subnormal(),
    };
    site.set(holds)
}
