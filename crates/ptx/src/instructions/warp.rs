//! Barriers, and exchanges among the lanes of a warp.

use warploom_ir::{Condition, Op, Type, WARP_SIZE, WarpOp};

use super::integer::by_name;
use super::{WORD, WORD_OR_DOUBLE};
use crate::emit::Term;
use crate::error::{Failure, Outcome, malformed};
use crate::lower::Site;
use crate::scalar::Scalar;

const U32: Scalar = Scalar::U32;

pub fn barrier(site: &Site) -> Outcome {
    site.ignore(|name| matches!(name, "cta" | "aligned"));
    let (is_warp, mode) = (site.flag("warp"), site.require(&["sync", "arrive", "red"])?);
    if is_warp {
        let [members] = site.operands()?;
        site.emit.inst(Op::Warp(WarpOp::Sync), &[site.read(members, U32)?], &[]);
        return Ok(());
    }
    if mode == "red" {
        return counting_barrier(site);
    }
    // When all threads take part, the barrier's number makes no difference.
    match &site.instruction.operands[..] {
        [_] if mode == "sync" => site.emit.inst(Op::Barrier, &[], &[]),
        [number, count] => {
            let args = [site.read(number, U32)?, site.read(count, U32)?];
            site.emit.inst(Op::NamedBarrier { waits: mode == "sync" }, &args, &[])
        }
        _ => return malformed("a barrier takes its number and a count of threads"),
    };
    Ok(())
}

fn counting_barrier(site: &Site) -> Outcome {
    let reduction = site.require(&["popc", "and", "or"])?;
    site.require(&["u32", "pred"])?;
    let counted = |vote| site.emit.constant(Type::I1, (reduction == "and").into()) ^ vote;
    let count = if site.instruction.operands.len() == 3 {
        let [_, vote] = site.sources([U32, Scalar::PREDICATE])?;
        site.emit.op(Op::BarrierCount, &[counted(vote)], Type::I32)
    } else {
        let [number, threads, vote] = site.sources([U32, U32, Scalar::PREDICATE])?;
        site.emit.op(Op::NamedBarrier { waits: true }, &[number, threads, counted(vote)], Type::I32)
    };
    site.set(match reduction {
        "and" => count.eq(0),
        "or" => count.ne(0),
        _ => count,
    })
}

fn exchange<'s>(op: WarpOp, args: &[Term<'s>]) -> Term<'s> {
    args[0].emit.op(Op::Warp(op), args, Type::I32)
}

/// The forms without `.sync` have no member mask, and involve the lanes that happen to be there.
fn active<'s>(site: &Site<'s, '_>) -> Term<'s> {
    site.emit.op(Op::ActiveMask, &[], Type::I32)
}

pub fn active_mask(site: &Site) -> Outcome {
    site.integer(WORD)?;
    site.set(active(site))
}

pub fn shuffle(site: &Site) -> Outcome {
    let (mode, scalar) = (site.require(&["up", "down", "bfly", "idx"])?, site.integer(WORD)?);
    let [value, step, bounds, members] = match site.flag("sync") {
        true => site.sources([scalar; 4])?,
        false => site.sources([scalar; 3]).map(|[a, b, c]| [a, b, c, active(site)])?,
    };
    let (lane, all) = (site.emit.lane(), u64::from(WARP_SIZE - 1));
    let (step, segment) = (step & all, (bounds >> 8) & all);
    let (first, last) = (lane & segment, (lane & segment) | (bounds & all & !segment));
    let source = match mode {
        "up" => lane - step,
        "down" => lane + step,
        "bfly" => lane ^ step,
        _ => first | (step & (segment ^ all)),
    };
    // Only `up` and `down` can leave a segment that is the whole warp, and `idx` cannot leave a full segment.
    let is_full = last.as_constant() == Some(all) || mode == "idx" && (bounds & all).as_constant() == Some(all);
    let is_valid = match mode {
        "up" => last.compare(Condition::SLe, source),
        "bfly" | "idx" if is_full => site.emit.constant(Type::I1, 1),
        _ => source.ule(last),
    };
    site.set_pair(exchange(WarpOp::Shuffle, &[members, value, is_valid.select(source, lane)]), || is_valid)
}

pub fn vote(site: &Site) -> Outcome {
    let mode = site.require(&["all", "any", "uni", "ballot"])?;
    site.require(&["pred", "b32"])?;
    let [vote, members] = match site.flag("sync") {
        true => site.sources([Scalar::PREDICATE, U32])?,
        false => site.sources([Scalar::PREDICATE]).map(|[vote]| [vote, active(site)])?,
    };
    let ballot = |vote| exchange(WarpOp::Ballot, &[members, vote]);
    site.set(match mode {
        "all" => ballot(!vote).eq(0),
        "any" => ballot(vote).ne(0),
        "uni" => ballot(vote).eq(0) | ballot(!vote).eq(0),
        _ => ballot(vote),
    })
}

pub fn matching(site: &Site) -> Outcome {
    site.require(&["sync"])?;
    let [value, members] = site.sources([site.integer(WORD_OR_DOUBLE)?, U32])?;
    let alike = exchange(WarpOp::Match, &[members, value]);
    if site.require(&["any", "all"])? == "any" {
        return site.set(alike);
    }
    let all_alike = alike.eq(exchange(WarpOp::Ballot, &[members, site.emit.constant(Type::I1, 1)]));
    site.set_pair(all_alike.select(alike, 0), || all_alike)
}

pub fn reduce(site: &Site) -> Outcome {
    site.require(&["sync"])?;
    let (name, scalar) = (site.require(&["add", "min", "max", "and", "or", "xor"])?, site.integer(WORD)?);
    let [value, members] = site.sources([scalar, U32])?;
    let op = by_name(name, scalar).ok_or(Failure::Unsupported)?;
    site.set(site.emit.op(Op::WarpReduce(op), &[members, value], Type::I32))
}
