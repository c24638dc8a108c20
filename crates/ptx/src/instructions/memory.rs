//! Moves, addresses, loads and stores.

use warploom_ir::{Access, Op, Space, Type};

use super::WORD_OR_DOUBLE;
use super::atomic::Ordering;
use crate::ast::Operand;
use crate::emit::Term;
use crate::error::{Failure, Outcome, malformed};
use crate::lower::Site;
use crate::scalar::Scalar;

/// The number of components and their type. A register of 128 bits is a vector of two halves.
fn components(site: &Site, allowed: impl Fn(Scalar) -> bool) -> Outcome<(usize, Scalar)> {
    // The halves are neither one atomic access, nor split any further.
    let has_four = site.instruction.operands.iter().any(|operand| operand.parts().len() == 4);
    let is_strong = site.instruction.modifiers.iter().any(|name| matches!(*name, "relaxed" | "acquire" | "release"));
    if !has_four && !is_strong && site.flag("b128") {
        return Ok((2, Scalar::bits(Type::I64)));
    }
    let count = site.one_of(&["v2", "v4", "v8"]).and_then(|name| name[1..].parse().ok()).unwrap_or(1);
    Ok((count, site.scalar(allowed)?))
}

pub fn mov(site: &Site) -> Outcome {
    let ((count, scalar), [destination, source]) = (components(site, |_| true)?, site.operands()?);
    let part = |parts: &[Operand]| {
        let bits = scalar.ty.bits().checked_div(parts.len() as u32).filter(|&bits| bits >= 8);
        let ty = bits.and_then(Type::from_bits).filter(|_| parts.len().is_power_of_two());
        ty.ok_or_else(|| Failure::Malformed(format!("{} bits do not split into {}", scalar.ty.bits(), parts.len())))
    };
    match (destination, source) {
        _ if count > 1 => site.write_vector(destination, &site.read_vector(source, scalar, count)?, false),
        (Operand::Braces(parts), _) => {
            site.write_vector(destination, &site.read(source, scalar)?.split(part(parts)?), false)
        }
        (_, Operand::Braces(parts)) => {
            site.set(Term::join(&site.read_vector(source, Scalar::bits(part(parts)?), parts.len())?, scalar.ty))
        }
        _ => site.set(site.read(source, scalar)?),
    }
}

/// The space that the instruction names. A device function's parameters lie in local memory.
pub fn space(site: &Site) -> Option<Space> {
    site.take(|name| match name {
        "global" => Some(Space::Global),
        "const" => Some(Space::Const),
        "shared" | "shared::cta" => Some(Space::Shared),
        "param" if site.body.is_kernel => Some(Space::Param),
        "param::entry" => Some(Space::Param),
        "local" | "param" | "param::func" => Some(Space::Local),
        _ => None,
    })
}

fn to_generic(address: Term, space: Space) -> Term {
    match space.address_type() {
        Type::I64 => address.to(Type::I64),
        offset => address.emit.op(Op::ToGeneric(space), &[address.to(offset)], Type::I64),
    }
}

/// An address, and its space if it is that of a variable.
fn read_address<'s, 'a>(site: &Site<'s, 'a>, operand: &'a Operand<'a>) -> Outcome<(Term<'s>, Option<Space>)> {
    if let Operand::Literal(_) = operand {
        return Ok((site.read(operand, Scalar::bits(Type::I64))?, None));
    }
    let (address, home) = site.read_named(operand)?;
    if address.ty < Type::I32 { malformed("an address needs 32 or 64 bits") } else { Ok((address, home)) }
}

/// The address in brackets, and the space to reach it through. That of a variable is its own.
pub fn address<'s, 'a>(
    site: &Site<'s, 'a>,
    operand: &'a Operand<'a>,
    named: Option<Space>,
) -> Outcome<(Term<'s>, Space)> {
    let inner = match operand {
        Operand::Brackets(parts) if parts.len() == 1 => &parts[0],
        Operand::Element(..) => operand,
        _ => return malformed("expected an address in brackets"),
    };
    let (address, home) = read_address(site, inner)?;
    let space = home.or(named).unwrap_or(Space::Generic);
    Ok((address.to(space.address_type()), space))
}

pub fn convert_address(site: &Site) -> Outcome {
    let (space, ty) = (space(site).ok_or(Failure::Unsupported)?, site.integer(WORD_OR_DOUBLE)?.ty);
    let [_, source] = site.operands()?;
    let (address, home) = read_address(site, source)?;
    let converted = match (site.flag("to"), space.address_type()) {
        (false, _) => to_generic(address, home.unwrap_or(space)),
        (true, Type::I64) => address,
        (true, offset) => site.emit.op(Op::FromGeneric(space), &[address.to(Type::I64)], offset),
    };
    site.set(converted.to(ty))
}

pub fn is_in_space(site: &Site) -> Outcome {
    let space = space(site).ok_or(Failure::Unsupported)?;
    let [address] = site.sources([Scalar::bits(Type::I64)])?;
    site.set(site.emit.op(Op::IsIn(space), &[address], Type::I1))
}

pub fn is_cache_hint(name: &str) -> bool {
    matches!(name, "ca" | "cs" | "lu" | "wb" | "nc") || name.starts_with("L1::") || name.starts_with("L2::")
}

/// What a load and a store have in common.
struct Transfer<'s> {
    address: Term<'s>,
    access: Access,
    ordering: Ordering,
    scalar: Scalar,
    count: usize,
}

impl<'s> Transfer<'s> {
    fn take(site: &Site<'s, '_>, address_index: usize) -> Outcome<Transfer<'s>> {
        let (count, scalar) = components(site, |scalar| scalar != Scalar::PREDICATE)?;
        let (address, space) = address(site, site.operand(address_index)?, space(site))?;
        let ordering = Ordering::take(site);
        let volatile = site.one_of(&["volatile", "mmio", "cg", "cv", "wt"]).is_some() || ordering.is_strong;
        site.ignore(is_cache_hint);
        Ok(Transfer {
            address,
            access: Access { space, volatile, atomic: ordering.is_strong },
            ordering,
            scalar,
            count,
        })
    }
}

pub fn load(site: &Site) -> Outcome {
    let Transfer { address, access, ordering, scalar, count } = Transfer::take(site, 1)?;
    let values = ordering.around(site, || site.emit.inst(Op::Load(access), &[address], &[scalar.ty; 8][..count]));
    site.write_vector(site.operand(0)?, &values, scalar.is_signed())
}

pub fn store(site: &Site) -> Outcome {
    let Transfer { address, access, ordering, scalar, count } = Transfer::take(site, 0)?;
    if matches!(access.space, Space::Const | Space::Param) {
        return malformed(format!("`{}` writes to read-only memory", site.instruction.spelling()));
    }
    let mut args = site.read_vector(site.operand(1)?, scalar, count)?;
    args.insert(0, address);
    ordering.around(site, || site.emit.inst(Op::Store(access), &args, &[]));
    Ok(())
}
