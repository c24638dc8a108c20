//! The video instructions, which compute on bytes and halves of words with no overflow in between.

use warploom_ir::Type;

use super::WORD;
use super::bits::clamp_or_wrap;
use super::compare::Relation;
use super::integer::field;
use crate::ast::Operand;
use crate::emit::Term;
use crate::error::{Failure, Outcome, malformed};
use crate::lower::Site;
use crate::scalar::{Kind, Scalar, integer_range};

/// The result's type and the operands' types. `vset` names only the latter.
fn types(site: &Site) -> Outcome<[Scalar; 3]> {
    let result = if site.opcode().starts_with("vset") { Scalar::U32 } else { site.integer(WORD)? };
    Ok([result, site.integer(WORD)?, site.integer(WORD)?])
}

/// Which pieces of a word an operand such as `r.b1` or `r.h32` names.
struct Selector {
    width: u64,
    /// Lowest first.
    indices: Vec<u64>,
}

/// The operand's register, and its selector if it has one.
fn selected<'s, 'a>(site: &Site<'s, 'a>, operand: &'a Operand<'a>) -> Outcome<(Term<'s>, Option<Selector>)> {
    let Operand::Component(name, selector) = *operand else { return Ok((site.read(operand, Scalar::U32)?, None)) };
    let indices = selector.bytes().skip(1).rev().map(|digit| digit.wrapping_sub(b'0').into()).collect::<Vec<u64>>();
    let width = if selector.starts_with('b') { 8 } else { 16 };
    if !selector.starts_with(['b', 'h']) || indices.is_empty() || indices.iter().any(|index| index * width >= 64) {
        return malformed(format!("`.{selector}` selects no bytes or halves"));
    }
    Ok((site.emit.read(site.word_register(name)?), Some(Selector { width, indices })))
}

/// The start and width of the one piece that a scalar instruction selects.
fn single(selector: Option<Selector>) -> Outcome<(u64, u64)> {
    match selector {
        None => Ok((0, 32)),
        Some(Selector { width, indices }) if indices.len() == 1 && indices[0] * width < 32 => {
            Ok((indices[0] * width, width))
        }
        _ => malformed("expected a selector of one byte or half"),
    }
}

/// The selected piece of an operand, extended to 64 bits.
fn piece<'s, 'a>(site: &Site<'s, 'a>, operand: &'a Operand<'a>, scalar: Scalar) -> Outcome<Term<'s>> {
    let (word, selector) = selected(site, operand)?;
    let (start, width) = single(selector)?;
    Ok(field(word, start, width, scalar.is_signed()).resize(Type::I64, scalar.is_signed()))
}

fn set<'s>(site: &Site<'s, '_>, result: Term<'s>) -> Outcome {
    match *site.operand(0)? {
        Operand::Component(name, _) => site.assign(site.word_register(name)?, result, false),
        _ => site.set(result),
    }
}

fn saturate(term: Term, width: u64, signed: bool) -> Term {
    term.clamp(integer_range(width, signed))
}

fn merge<'s>(base: Term<'s>, piece: Term<'s>, start: u64, width: u64) -> Term<'s> {
    let mask = ((1 << width) - 1) << start;
    (base & !mask) | ((piece << start) & mask)
}

/// The operation on two pieces, which are wide enough to count as signed.
fn operation<'s>(site: &Site) -> Outcome<impl Fn(Term<'s>, Term<'s>) -> Term<'s>> {
    let name = site.opcode().trim_end_matches(['2', '4']);
    let relation =
        (name == "vset").then(|| Relation::take(site, Scalar { kind: Kind::Signed, ty: Type::I64 })).transpose()?;
    let limit = name.starts_with("vsh").then(|| clamp_or_wrap(site)).transpose()?;
    Ok(move |a: Term<'s>, b: Term<'s>| match (name, relation, &limit) {
        (_, Some(relation), _) => relation.holds(a, b).to(a.ty),
        // The manual's intermediate result has 34 bits.
        ("vshl", _, Some(limit)) => field(a << limit(b), 0, 34, true),
        (_, _, Some(limit)) => a.ashr(limit(b)),
        ("vadd", ..) => a + b,
        ("vsub", ..) => a - b,
        ("vabsdiff", ..) => (a - b).abs(),
        ("vmin", ..) => a.smin(b),
        ("vmax", ..) => a.smax(b),
        // The average rounds away from zero.
        _ => (a + b + (!(a + b).is_negative()).to(a.ty)).ashr(1),
    })
}

pub fn scalar(site: &Site) -> Outcome {
    let ([result_type, a_type, b_type], operate) = (types(site)?, operation(site)?);
    let signed = result_type.is_signed();
    let (start, width) = single(selected(site, site.operand(0)?)?.1)?;
    let result = operate(piece(site, site.operand(1)?, a_type)?, piece(site, site.operand(2)?, b_type)?);
    let result = if site.flag("sat") { saturate(result, width, signed) } else { result };
    let third = || Ok::<_, Failure>(site.read(site.operand(3)?, Scalar::U32)?.resize(Type::I64, signed));
    let result = match site.one_of(&["add", "min", "max"]) {
        Some("add") => result + third()?,
        Some("min") => result.smin(third()?),
        Some(_) => result.smax(third()?),
        None if width < 32 => merge(third()?, result, start, width),
        None => result,
    };
    set(site, result.to(Type::I32))
}

pub fn multiply_add(site: &Site) -> Outcome {
    let ([_, a_type, b_type], [_, a, b, c]) = (types(site)?, site.operands()?);
    let [(a, minus_a), (b, minus_b), (c, minus_c)] = [a, b, c].map(|operand| match operand {
        Operand::Negated(inner) => (&**inner, true),
        _ => (operand, false),
    });
    let signed = a_type.is_signed() || b_type.is_signed() || minus_a != minus_b || minus_c;
    let product = piece(site, a, a_type)? * piece(site, b, b_type)?;
    let addend = site.read(c, Scalar::U32)?.resize(Type::I64, signed);
    let sum = if minus_a != minus_b { -product } else { product } + if minus_c { -addend } else { addend };
    let sum = sum + u64::from(site.flag("po"));
    let scale = site.one_of(&["shr7", "shr15"]).map_or(0, |name| if name == "shr7" { 7 } else { 15 });
    let result = match (signed, site.flag("sat")) {
        (true, true) => saturate(sum.ashr(scale), 32, true),
        (false, true) => (sum >> scale).umin(u64::from(u32::MAX)),
        (_, false) => sum >> scale,
    };
    site.set(result.to(Type::I32))
}

pub fn packed(site: &Site) -> Outcome {
    let ([result_type, a_type, b_type], operate, [d, a, b, c]) = (types(site)?, operation(site)?, site.operands()?);
    let count = if site.opcode().ends_with('2') { 2 } else { 4 };
    let width = 32 / count;
    let indices = |selector: Option<Selector>, first: u64| match selector {
        None => Ok((first..first + count).collect()),
        Some(selector) if selector.width == width => Ok(selector.indices),
        _ => malformed("the selector does not suit the instruction"),
    };
    let ((a, a_selector), (b, b_selector)) = (selected(site, a)?, selected(site, b)?);
    let (a_indices, b_indices) = (indices(a_selector, 0)?, indices(b_selector, count)?);
    let piece = |indices: &[u64], lane: u64, scalar: Scalar| match indices.get(lane as usize) {
        Some(&index) if lane < count => {
            Ok(field(if index < count { a } else { b }, index % count * width, width, scalar.is_signed()))
        }
        _ => malformed("the selector does not suit the instruction"),
    };

    let (saturates, sums) = (site.flag("sat"), site.flag("add"));
    let mut result = site.read(c, Scalar::U32)?;
    for lane in indices(selected(site, d)?.1, 0)? {
        let value = operate(piece(&a_indices, lane, a_type)?, piece(&b_indices, lane, b_type)?);
        let value = if saturates { saturate(value, width, result_type.is_signed()) } else { value };
        result = if sums { result + value } else { merge(result, value, lane * width, width) };
    }
    set(site, result)
}
