//! Decides how each value gets past the barriers at which it is live.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;
use warploom_ir::*;

use crate::analysis::{Analysis, Structure};

/// The most instructions that are repeated to spare saving one value.
const MOST_RECOMPUTED: u32 = 24;

/// A barrier or a yield, as the block and the index of the instruction after it.
pub type ResumePoint = (Block, usize);

pub fn is_yield(func: &Function, (block, index): ResumePoint) -> bool {
    func.insts[func.blocks[block].insts[index - 1]].op == Op::Yield
}

/// What a region needs at its start.
#[derive(Clone, Default)]
pub struct Needs {
    /// The same in all threads, and passed as arguments.
    pub passed: Vec<Value>,
    /// Kept for each thread in scratch memory.
    pub saved: Vec<Value>,
    /// The saved values that would be passed at a barrier. At a yield, threads need not be in the same round of a loop.
    pub common: Vec<Value>,
    /// Computed again from the others, each after those that it uses.
    pub recomputed: Vec<Value>,
}

/// `in_step` says that all threads reach a barrier in the same round of each loop, so that they agree on uniform values.
pub fn find_needs(
    func: &Function,
    structure: &Structure,
    analysis: &Analysis,
    points: &[ResumePoint],
    in_step: bool,
) -> Vec<Needs> {
    let is_passed = |value| in_step && analysis.is_uniform(value);
    // Recomputing keeps what is known of a value's shape, which a load would lose.
    let mut cost: SecondaryMap<Value, Option<u32>> = SecondaryMap::new();
    let mut order: SecondaryMap<Value, usize> = SecondaryMap::new();
    for (position, inst) in func.live_insts().map(|inst| &func.insts[inst]).enumerate() {
        let &[result] = &inst.results[..] else { continue };
        let operand_cost = |&arg: &Value| match func.as_constant(arg) {
            Some(_) => Some(0),
            None => cost[arg].or(is_passed(arg).then_some(0)),
        };
        let total = inst.args.iter().map(operand_cost).sum::<Option<u32>>().map(|sum| sum + 1);
        cost[result] = total.filter(|&total| total <= MOST_RECOMPUTED && is_cheap(inst.op, is_passed(result)));
        order[result] = position;
    }

    let live = live_values(func, structure, points);
    let needs = live.into_iter().zip(points).map(|(mut pending, &point)| {
        let mut all = BTreeSet::new();
        while let Some(value) = pending.pop() {
            if func.as_constant(value).is_none() && all.insert(value) && cost[value].is_some() {
                pending.extend(func.expression(value).map_or(&[][..], |(_, args)| args));
            }
        }
        let (mut recomputed, kept): (Vec<_>, Vec<_>) = all.into_iter().partition(|&value| cost[value].is_some());
        recomputed.sort_by_key(|&value| order[value]);
        let (passed, saved) = kept.iter().partition(|&&value| is_passed(value));
        match is_yield(func, point) {
            true => Needs { passed: Vec::new(), saved: kept, common: passed, recomputed },
            false => Needs { passed, saved, common: Vec::new(), recomputed },
        }
    });
    needs.collect()
}

fn is_cheap(op: Op, is_uniform: bool) -> bool {
    use BinaryOp::*;
    match op {
        Op::Binary(UDiv | SDiv | URem | SRem) => !is_uniform,
        Op::Binary(op) => !op.is_float(),
        Op::Compare(condition) => !condition.is_float(),
        Op::Convert(conversion) => conversion <= Conversion::Truncate,
        Op::Load(access) => access.space == Space::Param,
        Op::Unary(_) | Op::Fma | Op::Soft(..) => false,
        _ => op.is_pure(),
    }
}

/// The values that are live at each point.
fn live_values(func: &Function, structure: &Structure, points: &[ResumePoint]) -> Vec<Vec<Value>> {
    if points.is_empty() {
        return Vec::new();
    }
    let cfg = &structure.cfg;
    let defined_in = cfg.defining_blocks(func);
    let mut live_out: SecondaryMap<Block, FxHashSet<Value>> = SecondaryMap::new();
    for &block in &cfg.order {
        let data = &func.blocks[block];
        let uses =
            data.insts.iter().flat_map(|&inst| func.insts[inst].args.iter().copied()).chain(data.terminator.uses());
        for value in uses.filter(|&value| func.as_constant(value).is_none()) {
            let mut pending = vec![block];
            while let Some(user) = pending.pop() {
                if user != defined_in[value] {
                    pending.extend(cfg.predecessors(user).filter(|&source| live_out[source].insert(value)));
                }
            }
        }
    }
    let at_point = |&(block, index): &ResumePoint| {
        let mut live = live_out[block].clone();
        live.extend(func.blocks[block].terminator.uses());
        for inst in func.blocks[block].insts[index..].iter().rev().map(|&inst| &func.insts[inst]) {
            inst.results.iter().for_each(|result| _ = live.remove(result));
            live.extend(&inst.args);
        }
        live.into_iter().collect()
    };
    points.iter().map(at_point).collect()
}

/// Where each saved value lies in scratch memory, as an array with an element for each rank.
pub struct SaveArea {
    pub offsets: SecondaryMap<Value, u64>,
    pub end: u64,
}

impl SaveArea {
    /// Values that a block parameter links share a place where they can, so that going round a loop copies nothing.
    pub fn new(func: &Function, structure: &Structure, needs: &[Needs], start: u64, ranks: u32) -> SaveArea {
        let mut points: SecondaryMap<Value, BTreeSet<usize>> = SecondaryMap::new();
        for (point, needs) in needs.iter().enumerate() {
            needs.saved.iter().for_each(|&value| _ = points[value].insert(point));
        }
        let mut leaders: SecondaryMap<Value, Option<Value>> = SecondaryMap::new();
        let leader = |leaders: &SecondaryMap<Value, Option<Value>>, value| {
            std::iter::successors(Some(value), |&value| leaders[value]).last().unwrap_or(value)
        };
        for &block in &structure.cfg.order[1..] {
            for (index, &param) in func.blocks[block].params.iter().enumerate() {
                for input in
                    structure.cfg.param_inputs(func, block, index).filter(|&input| func.as_constant(input).is_none())
                {
                    let (a, b) = (leader(&leaders, param), leader(&leaders, input));
                    if a != b && points[a].is_disjoint(&points[b]) {
                        let moved = std::mem::take(&mut points[a]);
                        points[b].extend(moved);
                        leaders[a] = Some(b);
                    }
                }
            }
        }

        let mut area = SaveArea { offsets: SecondaryMap::new(), end: start };
        let mut placed: SecondaryMap<Value, Option<u64>> = SecondaryMap::new();
        for &value in needs.iter().flat_map(|needs| &needs.saved) {
            let offset = *placed[leader(&leaders, value)]
                .get_or_insert_with(|| area.add_array(saved_type(func.ty(value)), ranks));
            area.offsets[value] = offset;
        }
        area
    }

    pub fn add_array(&mut self, ty: Type, ranks: u32) -> u64 {
        const CACHE_LINE: u64 = 64;
        let offset = self.end.next_multiple_of(CACHE_LINE);
        // The extra line keeps equal indices of different arrays out of one cache set.
        self.end = offset + u64::from(ty.bytes() * ranks) + CACHE_LINE;
        offset
    }
}

pub fn saved_type(ty: Type) -> Type {
    if ty == Type::I1 { Type::I32 } else { ty }
}
