//! Integer arithmetic.

use warploom_ir::{BinaryOp, Type};

use super::{ARITHMETIC_WIDTHS, WORD};
use crate::emit::Term;
use crate::error::{Failure, Outcome};
use crate::lower::Site;
use crate::scalar::Scalar;

pub fn add(site: &Site) -> Outcome {
    let scalar = site.integer(ARITHMETIC_WIDTHS)?;
    let [a, b] = site.sources([scalar; 2])?;
    site.set(accumulate(site, scalar, a, b)?)
}

/// The last step of `add`, `sub` and `mad`, with its saturation or carries.
fn accumulate<'s>(site: &Site<'s, '_>, scalar: Scalar, a: Term<'s>, b: Term<'s>) -> Outcome<Term<'s>> {
    let subtracts = site.opcode().starts_with("sub");
    let step = |a: Term<'s>, b: Term<'s>| if subtracts { a - b } else { a + b };
    if scalar.is_signed() && a.ty == Type::I32 && site.flag("sat") {
        return Ok(step(a.resize(Type::I64, true), b.resize(Type::I64, true)).clamp(scalar.range()).to(Type::I32));
    }
    let partial = step(a, b);
    let takes_carry = site.opcode().ends_with('c');
    let result = if takes_carry { step(partial, site.emit.read(site.body.carry).to(a.ty)) } else { partial };
    if site.flag("cc") {
        let wrapped = |before: Term<'s>, after: Term<'s>| if subtracts { before.ult(after) } else { after.ult(before) };
        let carry = if takes_carry { wrapped(a, partial) | wrapped(partial, result) } else { wrapped(a, partial) };
        site.assign(site.body.carry, carry, false)?;
    }
    Ok(result)
}

pub fn multiply(site: &Site) -> Outcome {
    let is_short = site.opcode().ends_with("24");
    let scalar = site.integer(if is_short { WORD } else { ARITHMETIC_WIDTHS })?;
    let (mode, signed) = (site.require(&["lo", "hi", "wide"])?, scalar.is_signed());
    let result = match mode {
        "wide" => Scalar { ty: Type::from_bits(2 * scalar.ty.bits()).ok_or(Failure::Unsupported)?, ..scalar },
        _ => scalar,
    };
    let (a, b, addend) = if site.opcode().starts_with("mad") {
        site.sources([scalar, scalar, result]).map(|[a, b, c]| (a, b, Some(c)))?
    } else {
        site.sources([scalar; 2]).map(|[a, b]| (a, b, None))?
    };
    let [a, b] = [a, b].map(|factor| if is_short { field(factor, 0, 24, signed) } else { factor });
    let product = match mode {
        "hi" if is_short => ((a.resize(Type::I64, signed) * b.resize(Type::I64, signed)) >> 16).to(Type::I32),
        "hi" => a.binary(if signed { BinaryOp::SMulHigh } else { BinaryOp::UMulHigh }, b),
        _ => a.resize(result.ty, signed) * b.resize(result.ty, signed),
    };
    site.set(addend.map_or(Ok(product), |addend| accumulate(site, result, product, addend))?)
}

/// The bits from `start` on, extended to the term's width.
pub fn field(term: Term, start: u64, length: u64, signed: bool) -> Term {
    if signed {
        (term << (term.bits() - start - length)).ashr(term.bits() - length)
    } else {
        (term >> start) & (u64::MAX >> (64 - length))
    }
}

pub fn binary(site: &Site) -> Outcome {
    let scalar = site.integer(ARITHMETIC_WIDTHS)?;
    let [a, b] = site.sources([scalar; 2])?;
    site.set(a.binary(by_name(site.opcode(), scalar).ok_or(Failure::Unsupported)?, b))
}

/// The operation that an opcode or a modifier of `redux` names.
pub fn by_name(name: &str, scalar: Scalar) -> Option<BinaryOp> {
    use BinaryOp::*;
    let [unsigned, signed] = match name {
        "add" => [Add; 2],
        "and" => [And; 2],
        "or" => [Or; 2],
        "xor" => [Xor; 2],
        "div" => [UDiv, SDiv],
        "rem" => [URem, SRem],
        "min" => [UMin, SMin],
        "max" => [UMax, SMax],
        _ => return None,
    };
    Some(if scalar.is_signed() { signed } else { unsigned })
}

pub fn sign(site: &Site) -> Outcome {
    let [a] = site.sources([site.integer(ARITHMETIC_WIDTHS)?])?;
    site.set(if site.opcode() == "abs" { a.abs() } else { -a })
}

pub fn sum_of_difference(site: &Site) -> Outcome {
    let scalar = site.integer(ARITHMETIC_WIDTHS)?;
    let [a, b, c] = site.sources([scalar; 3])?;
    let is_less = if scalar.is_signed() { a.slt(b) } else { a.ult(b) };
    site.set(c + is_less.select(b - a, a - b))
}

pub fn dot_product(site: &Site) -> Outcome {
    let (a_type, b_type) = (site.integer(WORD)?, site.integer(WORD)?);
    let [a, b, c] = site.sources([Scalar::U32; 3])?;
    let (width, first_byte) = match site.opcode() {
        "dp4a" => (8, 0),
        _ => (16, if site.require(&["lo", "hi"])? == "hi" { 2 } else { 0 }),
    };
    site.set((0..32 / width).fold(c, |sum, index| {
        let byte = field(b, 8 * (first_byte + index), 8, b_type.is_signed());
        sum + field(a, width * index, width, a_type.is_signed()) * byte
    }))
}
