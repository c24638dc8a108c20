//! Finds the rank from which on threads do nothing in a region, as under `if (tid < stride)`.

use rustc_hash::FxHashMap;
use warploom_ir::BinaryOp::*;
use warploom_ir::*;

use crate::analysis::Structure;

/// The rank is at most the value, or below it if the flag is set.
type Limit = (Value, bool);

/// A function with the region's parameters that returns how many ranks have to run, if that may be fewer than all.
pub fn count_busy_ranks(func: &Function, ranks: u32) -> Option<Function> {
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

    busy.dedup();
    Some(counter(func, &busy, ranks))
}

fn counter(region: &Function, limits: &[Limit], ranks: u32) -> Function {
    let mut func = Function::new(&region.name);
    let mut copies: FxHashMap<Value, Value> =
        region.params().iter().map(|&param| (param, func.add_param(Function::ENTRY, region.ty(param)))).collect();
    let mut builder = Builder::new(&mut func, Function::ENTRY);
    // The first gang always runs, since it names the next region.
    let one = builder.constant(Type::I64, 1);
    let most = limits.iter().fold(one, |most, &(bound, is_strict)| {
        let bound = copy(region, &mut builder, &mut copies, bound);
        let bound = builder.resize(bound, Type::I64, false);
        let bound = builder.binary_with(UMin, bound, (ranks - u32::from(!is_strict)).into());
        let count = builder.binary_with(Add, bound, (!is_strict).into());
        builder.binary(UMax, count, most)
    });
    let most = builder.resize(most, Type::I32, false);
    builder.terminate(Terminator::Return([most].into_iter().collect()));
    passes::simplify(&mut func);
    func
}

/// Builds the region's value again, with all that it depends on.
fn copy(region: &Function, builder: &mut Builder, copies: &mut FxHashMap<Value, Value>, value: Value) -> Value {
    if let Some(inst) =
        region.defining_inst(value).filter(|_| !copies.contains_key(&value)).map(|inst| &region.insts[inst])
    {
        let args: Values = inst.args.iter().map(|&arg| copy(region, builder, copies, arg)).collect();
        copies.extend(inst.results.iter().copied().zip(builder.inst(inst.op, &args, &region.types(&inst.results))));
    }
    region.as_constant(value).map_or_else(|| copies[&value], |bits| builder.constant(region.ty(value), bits))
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
