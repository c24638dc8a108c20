//! `mbarrier`, a barrier in a word of memory at which threads arrive and wait in separate steps.
//!
//! From its low end, the word holds the arrivals that are still due, those that a phase expects, and the phase's number.

use warploom_ir::{Access, AtomicOp, Op, Scope, Space, Type};

use super::memory::{address, space};
use crate::emit::Term;
use crate::error::Outcome;
use crate::lower::Site;
use crate::scalar::Scalar;

const COUNT_BITS: u64 = 20;
const COUNT_MASK: u64 = (1 << COUNT_BITS) - 1;
const PHASE_SHIFT: u64 = 2 * COUNT_BITS;

pub fn barrier(site: &Site) -> Outcome {
    let action = site.require(&["init", "inval", "arrive", "arrive_drop", "test_wait", "pending_count"])?;
    site.require(&["b64"])?;
    site.ignore(|name| matches!(name, "noComplete" | "release" | "acquire" | "cta"));
    let read = |index, ty| site.read(site.operand(index)?, Scalar::bits(ty));
    let count = |index| read(index, Type::I32).map(|count| count.to(Type::I64));
    match action {
        "pending_count" => site.set(read(1, Type::I32)? & COUNT_MASK),
        "inval" => place(site, 0).map(drop),
        "init" => {
            let ((word, space), expected) = (place(site, 0)?, count(1)?);
            site.emit.inst(Op::Store(Access::atomic(space)), &[word, (expected << COUNT_BITS) | expected], &[]);
            Ok(())
        }
        "test_wait" => {
            let (word, space) = place(site, 1)?;
            let phase = site.emit.op(Op::Load(Access::atomic(space)), &[word], Type::I64) >> PHASE_SHIFT;
            fence(site);
            site.set(match site.flag("parity") {
                true => (phase & 1).ne(count(2)?),
                false => phase.ne(read(2, Type::I64)? >> PHASE_SHIFT),
            })
        }
        _ => {
            let count = if site.instruction.operands.len() > 2 { count(2)? } else { site.emit.constant(Type::I64, 1) };
            let leaving = if action == "arrive_drop" { count } else { count.like(0) };
            site.set(arrive(site, place(site, 1)?, count, leaving))
        }
    }
}

/// `cp.async.mbarrier.arrive`. The copies are already done, so only an arrival that the barrier expects is left.
pub fn after_copies(site: &Site) -> Outcome {
    site.require(&["arrive"]).and(site.require(&["b64"]))?;
    let (place, one) = (place(site, 0)?, site.emit.constant(Type::I64, 1));
    if site.flag("noinc") {
        arrive(site, place, one, one.like(0));
    }
    Ok(())
}

fn place<'s>(site: &Site<'s, '_>, operand: usize) -> Outcome<(Term<'s>, Space)> {
    address(site, site.operand(operand)?, space(site))
}

fn fence(site: &Site) {
    site.emit.inst(Op::Fence(Scope::Block), &[], &[]);
}

/// Gives the word as it was. The last to arrive starts the next phase.
fn arrive<'s>(site: &Site<'s, '_>, (word, space): (Term<'s>, Space), count: Term<'s>, leaving: Term<'s>) -> Term<'s> {
    let add = |change| site.emit.op(Op::Atomic(AtomicOp::Add, space, Scope::Block), &[word, change], Type::I64);
    fence(site);
    let before = add(-(count + (leaving << COUNT_BITS)));
    let expected = ((before >> COUNT_BITS) & COUNT_MASK) - leaving;
    site.emit.when((before & COUNT_MASK).eq(count), || add(expected + (1 << PHASE_SHIFT)));
    before
}
