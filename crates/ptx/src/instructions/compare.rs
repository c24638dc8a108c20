//! Comparisons and selections.

use warploom_ir::{Condition, Rounding, Type};

use super::format::{self, Finish};
use super::integer::by_name;
use crate::emit::{Term, Terms};
use crate::error::{Failure, Outcome};
use crate::lower::Site;
use crate::scalar::Scalar;

#[derive(Clone, Copy)]
pub struct Relation {
    condition: Condition,
    swaps: bool,
    inverts: bool,
}

impl Relation {
    pub fn take(site: &Site, scalar: Scalar) -> Outcome<Relation> {
        site.take(|name| Relation::from_name(name, scalar)).ok_or(Failure::Unsupported)
    }

    fn from_name(name: &str, scalar: Scalar) -> Option<Relation> {
        use Condition::*;
        let (equal, unequal, less, at_most) = match (scalar.is_float(), scalar.is_signed()) {
            (true, _) => (FEq, FNe, FLt, FLe),
            (_, true) => (Eq, Ne, SLt, SLe),
            _ => (Eq, Ne, ULt, ULe),
        };
        // An unordered relation is the inverse of the opposite ordered one.
        let (condition, swaps, inverts) = match name {
            "eq" => (equal, false, false),
            "ne" => (unequal, false, false),
            "lt" | "gt" => (less, name == "gt", false),
            "le" | "ge" => (at_most, name == "ge", false),
            "lo" | "hi" => (ULt, name == "hi", false),
            "ls" | "hs" => (ULe, name == "hs", false),
            "equ" => (FNe, false, true),
            "neu" => (FEq, false, true),
            "ltu" | "gtu" => (FLe, name == "ltu", true),
            "leu" | "geu" => (FLt, name == "leu", true),
            "nan" | "num" => (FUnordered, false, name == "num"),
            _ => return None,
        };
        (condition.is_float() == scalar.is_float()).then_some(Relation { condition, swaps, inverts })
    }

    pub fn holds<'e>(self, a: Term<'e>, b: Term<'e>) -> Term<'e> {
        let result = if self.swaps { b.compare(self.condition, a) } else { a.compare(self.condition, b) };
        if self.inverts { !result } else { result }
    }
}

fn is_comparable(scalar: Scalar) -> bool {
    scalar.ty >= Type::I16
}

/// The outcome for each element, and the function that combines an outcome with the optional fourth operand.
fn comparison<'s>(
    site: &Site<'s, '_>,
    scalar: Scalar,
) -> Outcome<(Terms<'s>, impl Fn(Term<'s>) -> Term<'s> + use<'s>)> {
    let relation = Relation::take(site, scalar)?;
    let (a, b, third) = match site.one_of(&["and", "or", "xor"]).and_then(|name| by_name(name, scalar)) {
        Some(op) => site.sources([scalar, scalar, Scalar::PREDICATE]).map(|[a, b, c]| (a, b, Some((op, c))))?,
        None => site.sources([scalar; 2]).map(|[a, b]| (a, b, None))?,
    };
    let finish = scalar.is_float().then(|| Finish::take(site));
    let input = |element| finish.map_or(element, |finish| finish.input(element, scalar));
    let pairs = format::elements(a, scalar).into_iter().zip(format::elements(b, scalar));
    let outcomes = pairs.map(|(a, b)| relation.holds(input(a), input(b))).collect();
    Ok((outcomes, move |outcome: Term<'s>| third.map_or(outcome, |(op, c)| outcome.binary(op, c))))
}

pub fn set_predicate(site: &Site) -> Outcome {
    let (outcomes, combine) = comparison(site, site.scalar(is_comparable)?)?;
    site.set_pair(combine(outcomes[0]), || combine(outcomes.get(1).copied().unwrap_or_else(|| !outcomes[0])))
}

pub fn set_value(site: &Site) -> Outcome {
    let (result, source) = (site.scalar(is_comparable)?, site.scalar(is_comparable)?);
    if result.is_pair() != source.is_pair() && (result.is_float() || result.ty != Type::I32) {
        return Err(Failure::Unsupported);
    }
    let (outcomes, combine) = comparison(site, source)?;
    let truth = if result.is_float() {
        format::round_to(site.emit.word(0).like(1.0), result, Rounding::Nearest)
    } else {
        site.emit.constant(if source.is_pair() { Type::I16 } else { result.ty }, u64::MAX)
    };
    let values: Terms = outcomes.iter().map(|&outcome| combine(outcome).select(truth, 0)).collect();
    site.set(Term::join(&values, result.ty))
}

pub fn select(site: &Site) -> Outcome {
    let scalar = site.scalar(is_comparable)?;
    let [a, b, condition] = site.sources([scalar, scalar, Scalar::PREDICATE])?;
    site.set(condition.select(a, b))
}

pub fn select_by_sign(site: &Site) -> Outcome {
    let scalar = site.scalar(is_comparable)?;
    let sign = site.scalar(|sign| sign == Scalar::F32 || sign.is_signed())?;
    let [a, b, c] = site.sources([scalar, scalar, sign])?;
    let c = if sign.is_float() && site.flag("ftz") { c.flush() } else { c };
    site.set(c.like(0).compare(if sign.is_float() { Condition::FLe } else { Condition::SLe }, c).select(a, b))
}
