//! Finds the rank from which on threads do nothing in a region, as under `if (tid < stride)`.

use warploom_ir::BinaryOp::*;
use warploom_ir::*;

use crate::analysis::Structure;

/// The rank is at most the value, or below it if the flag is set.
type Limit = (Value, bool);

/// Adds instructions, which depend on no thread, that give the number of ranks that have to run.
pub fn count_busy_ranks(func: &mut Function, ranks: u32) -> Option<Value> {
    let structure = Structure::new(func);
    let mut shared = set_of(func.params().iter().copied());
    let mut limits: SecondaryMap<Block, Option<Limit>> = SecondaryMap::new();
    let mut busy: Vec<Limit> = Vec::new();
    for &block in &structure.cfg.order {
        let is_shared = |value| shared.contains(value) || func.as_constant(value).is_some();
        let own = match structure.cfg.incoming(block) {
            &[(source, edge)] if let Terminator::Branch(condition, _) = func.blocks[source].terminator => {
                limit(func, condition, edge == 0).filter(|&(bound, _)| is_shared(bound))
            }
            _ => None,
        };
        limits[block] = own.or(structure.dominators.immediate(block).and_then(|above| limits[above]));
        let data = &func.blocks[block];
        let insts = || data.insts.iter().map(|&inst| &func.insts[inst]);
        if data.terminator == Terminator::Trap || insts().any(|inst| inst.op.has_effect()) {
            busy.push(limits[block]?);
        }
        for inst in insts().filter(|inst| is_the_same_for_all(func, inst)) {
            if inst.args.iter().all(|&arg| shared.contains(arg) || func.as_constant(arg).is_some()) {
                shared.extend(inst.results.iter().copied());
            }
        }
    }

    // The first gang always runs, since it names the next region.
    busy.dedup();
    let mut builder = Builder::new(func, Function::ENTRY);
    let one = builder.constant(Type::I64, 1);
    let most = busy.into_iter().fold(one, |most, (bound, is_strict)| {
        let bound = builder.resize(bound, Type::I64, false);
        let bound = builder.binary_with(UMin, bound, (ranks - u32::from(!is_strict)).into());
        let count = builder.binary_with(Add, bound, (!is_strict).into());
        builder.binary(UMax, count, most)
    });
    Some(builder.resize(most, Type::I32, false))
}

fn is_the_same_for_all(func: &Function, inst: &InstData) -> bool {
    (inst.op.is_pure() && inst.op != Op::Special(Special::ThreadRank)) || func.is_parameter_load(inst)
}

/// What the condition's having the given value says about the rank. A negative bound reads as a huge one.
fn limit(func: &Function, condition: Value, holds: bool) -> Option<Limit> {
    let is_rank = |value| {
        let inner = match func.expression(value) {
            Some((Op::Convert(Conversion::ZeroExtend | Conversion::SignExtend), &[inner])) => inner,
            _ => value,
        };
        matches!(func.expression(inner), Some((Op::Special(Special::ThreadRank), _)))
    };
    let (op, &[a, b]) = func.expression(condition)? else { return None };
    match (op, holds) {
        (Op::Binary(And), true) | (Op::Binary(Or), false) => limit(func, a, holds).or_else(|| limit(func, b, holds)),
        (Op::Compare(Condition::Eq), true) | (Op::Compare(Condition::Ne), false) => {
            [(a, b), (b, a)].into_iter().find(|&(rank, _)| is_rank(rank)).map(|(_, bound)| (bound, false))
        }
        (Op::Compare(order @ (Condition::ULt | Condition::SLt | Condition::ULe | Condition::SLe)), _) => {
            let (rank, bound) = if holds { (a, b) } else { (b, a) };
            is_rank(rank).then_some((bound, matches!(order, Condition::ULt | Condition::SLt) == holds))
        }
        _ => None,
    }
}
