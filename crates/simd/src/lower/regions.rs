//! Cuts a kernel at its barriers and yields. A region is all that a thread can run from one of them up to the next.

use std::ops::Range;

use rustc_hash::FxHashMap;
use warploom_ir::loops::Loop;
use warploom_ir::*;

use super::carried::{Needs, ResumePoint, SaveArea, find_needs, is_yield, saved_type};
use super::private::MAX_SCRATCH_BYTES;
use super::schedule::{Schedule, find_schedule};
use super::{Cell, ThreadLayout, waiting};
use crate::Unsupported;
use crate::analysis::{Analysis, Structure};

/// Code after a barrier that may be skipped stands in several regions. This bounds the total, as a multiple of the
/// kernel's size.
const MOST_GROWTH: usize = 16;
/// What follows a yield is always a further copy, in code for whole warps, and so counts several times.
const YIELD_WEIGHT: usize = 3;

pub struct Cut {
    /// Each with whether it follows a yield.
    pub regions: Vec<(Function, bool)>,
    pub schedule: Schedule,
    pub scratch_bytes: u64,
    pub yield_states: Option<Range<u64>>,
}

/// What all regions of a kernel share. Region `n + 1` starts at `points[n]`.
struct Plan<'a> {
    kernel: &'a Function,
    structure: &'a Structure,
    threads: &'a ThreadLayout,
    points: Vec<ResumePoint>,
    needs: Vec<Needs>,
    schedule: Schedule,
    saves: SaveArea,
    /// The array in which each thread notes the barrier at which it waits.
    states: u64,
    /// The array in which each thread notes the region with which it goes on after a yield, or else 0.
    yield_states: u64,
}

impl Plan<'_> {
    fn is_yield(&self, point: usize) -> bool {
        is_yield(self.kernel, self.points[point])
    }
}

pub fn cut(
    kernel: &Function,
    structure: &Structure,
    analysis: &Analysis,
    threads: &ThreadLayout,
    private_bytes: u64,
) -> Result<Cut, Unsupported> {
    let mut points = Vec::new();
    for &block in &structure.cfg.order {
        let insts = kernel.blocks[block].insts.iter().enumerate();
        let cuts = insts.filter(|&(_, &inst)| matches!(kernel.insts[inst].op, Op::Barrier | Op::Yield));
        points.extend(cuts.map(|(index, _)| (block, index + 1)));
    }
    let (yields, barriers): (Vec<_>, Vec<_>) = points.iter().partition(|&&point| is_yield(kernel, point));
    let schedule = find_schedule(kernel, structure, analysis, &barriers);
    let needs = find_needs(kernel, structure, analysis, &points, schedule != Schedule::Scattered);
    let mut saves = SaveArea::new(kernel, structure, &needs, private_bytes, threads.ranks());
    let [states, yield_states] = [schedule != Schedule::Together, !yields.is_empty()]
        .map(|is_needed| if is_needed { saves.add_array(Type::I32, threads.ranks()) } else { 0 });
    let plan = Plan { kernel, structure, threads, points, needs, schedule, saves, states, yield_states };

    let mut budget = MOST_GROWTH * (structure.bulk[Function::ENTRY].insts + 1000);
    let mut regions = Vec::new();
    for point in std::iter::once(None).chain((0..plan.points.len()).map(Some)) {
        let (region, follows_yield) = (Copier::new(&plan).copy(point), point.is_some_and(|point| plan.is_yield(point)));
        let cost = region.insts.len() * if follows_yield { YIELD_WEIGHT } else { 1 };
        match budget.checked_sub(cost).filter(|_| plan.saves.end <= MAX_SCRATCH_BYTES) {
            Some(left) => budget = left,
            None => return Err(Unsupported::new("it has too many barriers or waits", Location::default())),
        }
        regions.push((region, follows_yield));
    }
    let yield_states = (!yields.is_empty()).then(|| yield_states..yield_states + 4 * u64::from(threads.ranks()));
    Ok(Cut { regions, schedule, scratch_bytes: plan.saves.end, yield_states })
}

/// A block of the kernel, and the loop around the region's yield of which it is in a new round, if any.
///
/// The rest of the current round has copies of its own. Otherwise the loops would be entered in their middle and melt
/// into one, and lanes would no longer meet after the inner ones.
type Place = (Block, Option<Loop>);

struct Copier<'a> {
    plan: &'a Plan<'a>,
    region: Function,
    ssa: SsaBuilder,
    vars: FxHashMap<Value, Var>,
    copies: FxHashMap<Place, Block>,
    pending: Vec<Place>,
    /// The block of the yield at which the region starts, if it does.
    yielded_in: Option<Block>,
    /// The round's lowest bit, or zero if the schedule has no rounds.
    round: Value,
}

impl<'a> Copier<'a> {
    fn new(plan: &'a Plan<'a>) -> Copier<'a> {
        let mut region = Function::new(&plan.kernel.name);
        let round = match plan.schedule {
            Schedule::Scattered => region.add_param(Function::ENTRY, Type::I32),
            _ => region.constant(Type::I32, 0),
        };
        Copier {
            plan,
            region,
            ssa: SsaBuilder::default(),
            vars: FxHashMap::default(),
            copies: FxHashMap::default(),
            pending: Vec::new(),
            yielded_in: None,
            round,
        }
    }

    fn copy(mut self, point: Option<usize>) -> Function {
        let mut start = self.enter(point);
        if let Some(point) = point {
            self.yielded_in = self.plan.is_yield(point).then_some(self.plan.points[point].0);
            start = self.restore(start, point);
        }
        let (block, first) = point.map_or((Function::ENTRY, 0), |point| self.plan.points[point]);
        self.copy_block(start, (block, None), first);
        while let Some(place @ (block, _)) = self.pending.pop() {
            let copy = self.copies[&place];
            let params = self.region.blocks[copy].params.clone();
            self.plan.kernel.blocks[block]
                .params
                .iter()
                .zip(params)
                .for_each(|(&old, new)| self.define(copy, old, new));
            self.copy_block(copy, place, 0);
        }
        self.ssa.finish(&mut self.region);
        drop_unchanged_saves(&mut self.region, start);
        self.region
    }

    /// Sends away the ranks that do not run this region, and returns the block in which the others start.
    fn enter(&mut self, point: Option<usize>) -> Block {
        let [thread, start, idle] = [(); 3].map(|()| self.region.add_block());
        Builder::new(&mut self.region, idle).terminate(Terminator::Return(Values::new()));
        let mut builder = Builder::new(&mut self.region, Function::ENTRY);
        let is_thread = self.plan.threads.is_thread(&mut builder);
        builder.branch(is_thread, thread, idle);
        builder.block = thread;
        let (array, expected) = match point {
            Some(point) if self.plan.is_yield(point) => {
                (self.plan.yield_states, builder.constant(Type::I32, point as u64 + 1))
            }
            Some(point) if self.plan.schedule != Schedule::Together => {
                (self.plan.states, state(&mut builder, point, self.round))
            }
            _ => {
                builder.jump(start, &[]);
                return start;
            }
        };
        let address = element(&mut builder, array, Type::I32);
        let found = builder.load(Space::Local, address, Type::I32);
        let waits_here = builder.compare(Condition::Eq, found, expected);
        builder.branch(waits_here, start, idle);
        start
    }

    fn load_saved(&mut self, block: Block, value: Value) -> Value {
        let (mut builder, ty) = (Builder::new(&mut self.region, block), saved_type(self.plan.kernel.ty(value)));
        let address = element(&mut builder, self.plan.saves.offsets[value], ty);
        builder.load(Space::Local, address, ty)
    }

    fn define_restored(&mut self, block: Block, value: Value, loaded: Value) {
        let restored = Builder::new(&mut self.region, block).resize(loaded, self.plan.kernel.ty(value), false);
        self.define(block, value, restored);
    }

    /// Lets those lanes go on that agree on the common values, and returns the block in which they do. The others stay
    /// at the yield.
    fn restore_common(&mut self, block: Block, point: usize) -> Block {
        let common = &self.plan.needs[point].common;
        let loaded: Vec<Value> = common.iter().map(|&value| self.load_saved(block, value)).collect();
        let [party, others] = [(); 2].map(|()| self.region.add_block());
        let mut builder = Builder::new(&mut self.region, block);
        let (chosen, agrees) = waiting::choose_party(&mut builder, &loaded);
        builder.branch(agrees, party, others);
        builder.block = others;
        Cell::Polling.set(&mut builder, 1);
        let again = builder.constant(Type::I32, point as u64 + 1);
        builder.terminate(Terminator::Return([again][..].into()));
        common.iter().zip(chosen).for_each(|(&value, chosen)| self.define_restored(party, value, chosen));
        party
    }

    /// Returns the block in which the kernel's own code goes on.
    fn restore(&mut self, block: Block, point: usize) -> Block {
        let (kernel, needs) = (self.plan.kernel, &self.plan.needs[point]);
        let start = if needs.common.is_empty() { block } else { self.restore_common(block, point) };
        for &value in &needs.passed {
            let param = self.region.add_param(Function::ENTRY, kernel.ty(value));
            self.define(start, value, param);
        }
        for &value in needs.saved.iter().filter(|value| !needs.common.contains(value)) {
            let loaded = self.load_saved(start, value);
            self.define_restored(start, value, loaded);
        }
        for inst in needs.recomputed.iter().filter_map(|&value| kernel.defining_inst(value)) {
            self.copy_inst(start, &kernel.insts[inst]);
        }
        start
    }

    fn place_after(&self, (block, renewed): Place, target: Block) -> Place {
        let Structure { loops, .. } = self.plan.structure;
        let repeats =
            |&id: &Loop| loops.contains(id, block) && self.yielded_in.is_some_and(|it| loops.contains(id, it));
        (target, renewed.filter(|&id| loops.contains(id, target)).or(loops.headed_by(target).filter(repeats)))
    }

    fn copy_block(&mut self, copy: Block, place @ (block, _): Place, first: usize) {
        let kernel = self.plan.kernel;
        let data = &kernel.blocks[block];
        for (index, inst) in data.insts.iter().map(|&inst| &kernel.insts[inst]).enumerate().skip(first) {
            if let Op::Barrier | Op::Yield = inst.op {
                let point = self.plan.points.iter().position(|&point| point == (block, index + 1));
                return self.leave(copy, point);
            }
            self.copy_inst(copy, inst);
        }
        if let Terminator::Return(_) | Terminator::Exit = data.terminator {
            return self.leave(copy, None);
        }
        let mut terminator = data.terminator.clone();
        terminator.map_uses(|value| self.read(copy, value));
        for edge in terminator.edges_mut() {
            let next = self.place_after(place, edge.target);
            edge.target = *self.copies.entry(next).or_insert_with(|| {
                self.pending.push(next);
                let target = self.region.add_block();
                kernel.blocks[edge.target]
                    .params
                    .iter()
                    .for_each(|&param| _ = self.region.add_param(target, kernel.ty(param)));
                target
            });
        }
        Builder { func: &mut self.region, block: copy, location: data.location }.terminate(terminator);
    }

    fn copy_inst(&mut self, block: Block, inst: &InstData) {
        let args: Values = inst.args.iter().map(|&arg| self.read(block, arg)).collect();
        let types = self.plan.kernel.types(&inst.results);
        let results = Builder { func: &mut self.region, block, location: inst.location }.inst(inst.op, &args, &types);
        inst.results.iter().zip(results).for_each(|(&old, new)| self.define(block, old, new));
    }

    /// Ends the region at a barrier, at a yield, or at the thread's end.
    fn leave(&mut self, block: Block, point: Option<usize>) {
        let plan = self.plan;
        let mut returned = Values::new();
        if let Some(point) = point {
            returned.push(self.region.constant(Type::I32, point as u64 + 1));
            returned.extend(plan.needs[point].passed.iter().map(|&value| self.read(block, value)));
            for &value in &plan.needs[point].saved {
                let (current, ty) = (self.read(block, value), saved_type(plan.kernel.ty(value)));
                let mut builder = Builder::new(&mut self.region, block);
                let (address, widened) =
                    (element(&mut builder, plan.saves.offsets[value], ty), builder.resize(current, ty, false));
                builder.store(Space::Local, address, widened);
            }
        }
        let mut builder = Builder::new(&mut self.region, block);
        let at_yield = point.filter(|&point| plan.is_yield(point));
        if at_yield.is_some() || self.yielded_in.is_some() {
            let noted = builder.constant(Type::I32, at_yield.map_or(0, |point| point as u64 + 1));
            let address = element(&mut builder, plan.yield_states, Type::I32);
            builder.store(Space::Local, address, noted);
        }
        if at_yield.is_none() && plan.schedule != Schedule::Together {
            let next_round =
                builder.binary_with(BinaryOp::Xor, self.round, (plan.schedule == Schedule::Scattered).into());
            let ended = builder.constant(Type::I32, 0);
            let noted = point.map_or(ended, |point| state(&mut builder, point, next_round));
            let address = element(&mut builder, plan.states, Type::I32);
            builder.store(Space::Local, address, noted);
        }
        builder.terminate(Terminator::Return(returned));
    }

    fn var(&mut self, value: Value) -> Var {
        *self.vars.entry(value).or_insert_with(|| self.ssa.declare(self.plan.kernel.ty(value)))
    }

    fn define(&mut self, block: Block, old: Value, new: Value) {
        let var = self.var(old);
        self.ssa.write(block, var, new);
    }

    fn read(&mut self, block: Block, value: Value) -> Value {
        if let Some(bits) = self.plan.kernel.as_constant(value) {
            return self.region.constant(self.plan.kernel.ty(value), bits);
        }
        let var = self.var(value);
        self.ssa.read(&mut self.region, block, var)
    }
}

/// The address of the thread's element of an array in scratch memory.
fn element(builder: &mut Builder, array: u64, ty: Type) -> Value {
    let rank = builder.special(Special::ThreadRank);
    let offset = builder.binary_with(BinaryOp::Mul, rank, ty.bytes().into());
    builder.binary_with(BinaryOp::Add, offset, array)
}

/// What a thread notes that waits to resume at `point` in `round`.
fn state(builder: &mut Builder, point: usize, round: Value) -> Value {
    builder.binary_with(BinaryOp::Add, round, 2 * (point as u64 + 1))
}

/// Removes each save of a value to the place that `start` restored it from.
fn drop_unchanged_saves(region: &mut Function, start: Block) {
    let restores =
        set_of(region.blocks[start].insts.iter().copied().take_while(|&inst| !region.insts[inst].op.has_effect()));
    let array = |func: &Function, address| {
        let (offset, array) = func.with_constant(BinaryOp::Add, address)?;
        let (rank, _) = func.with_constant(BinaryOp::Mul, offset)?;
        (func.expression(rank)?.0 == Op::Special(Special::ThreadRank)).then_some(array)
    };
    region.rewrite(|builder, inst| {
        let func = &*builder.func;
        let (Op::Store(Access { space: Space::Local, .. }), &[address, value]) = (inst.op, &inst.args[..]) else {
            return None;
        };
        let load = func
            .defining_inst(value)
            .filter(|&load| restores.contains(load) && func.insts[load].op == Op::Load(Access::plain(Space::Local)))?;
        (array(func, address)? == array(func, func.insts[load].args[0])?).then(Values::new)
    });
}
