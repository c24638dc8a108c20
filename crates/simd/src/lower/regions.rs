//! Cuts a kernel at its barriers. A region is all that a thread can run from one resume point up to the next.

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;
use warploom_ir::*;

use super::ThreadLayout;
use super::carried::{Needs, ResumePoint, SaveArea, find_needs, saved_type};
use super::private::MAX_SCRATCH_BYTES;
use crate::Unsupported;
use crate::analysis::{Analysis, Structure};

/// Code after a barrier that may be skipped stands in several regions. This bounds the total, as a multiple of the
/// kernel's size.
const MOST_GROWTH: usize = 16;

/// How the threads of a block get from barrier to barrier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Schedule {
    /// All threads reach the same barriers.
    Together,
    /// The same, but some may end early. Each thread notes in memory whether it is still there.
    Thinning,
    /// Threads may wait at different barriers. Each notes where, and for which round; a round runs every region that
    /// has threads waiting. A region's one parameter is the round's lowest bit.
    Scattered,
}

pub struct Cut {
    pub regions: Vec<Function>,
    pub schedule: Schedule,
    pub scratch_bytes: u64,
}

/// What all regions of a kernel share. Region `n + 1` starts at `points[n]`.
struct Plan<'a> {
    kernel: &'a Function,
    threads: &'a ThreadLayout,
    points: Vec<ResumePoint>,
    needs: Vec<Needs>,
    schedule: Schedule,
    saves: SaveArea,
    /// The array in which each thread notes where it waits.
    states: u64,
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
        points.extend(
            insts.filter(|&(_, &inst)| kernel.insts[inst].op == Op::Barrier).map(|(index, _)| (block, index + 1)),
        );
    }
    let schedule = find_schedule(kernel, structure, analysis, &points);
    let needs = find_needs(kernel, structure, analysis, &points, schedule != Schedule::Scattered);
    let mut saves = SaveArea::new(kernel, structure, &needs, private_bytes, threads.ranks());
    let states = if schedule == Schedule::Together { 0 } else { saves.add_array(Type::I32, threads.ranks()) };
    let plan = Plan { kernel, threads, points, needs, schedule, saves, states };

    let mut budget = MOST_GROWTH * (structure.bulk[Function::ENTRY].insts + 1000);
    let mut regions = Vec::new();
    for point in std::iter::once(None).chain((0..plan.points.len()).map(Some)) {
        let region = Copier::new(&plan).copy(point);
        match budget.checked_sub(region.insts.len()).filter(|_| plan.saves.end <= MAX_SCRATCH_BYTES) {
            Some(left) => budget = left,
            None => return Err(Unsupported::new("it has too many barriers", Location::default())),
        }
        regions.push(region);
    }
    Ok(Cut { regions, schedule, scratch_bytes: plan.saves.end })
}

fn find_schedule(kernel: &Function, structure: &Structure, analysis: &Analysis, points: &[ResumePoint]) -> Schedule {
    let barriers = set_of(points.iter().map(|&(block, _)| block));
    let mut before_barrier = EntitySet::new();
    let mut pending: Vec<Block> = points.iter().map(|&(block, _)| block).collect();
    while let Some(block) = pending.pop() {
        if before_barrier.insert(block) {
            pending.extend(structure.cfg.predecessors(block));
        }
    }

    let mut schedule = Schedule::Together;
    for &branch in structure.cfg.order.iter().filter(|&&block| analysis.divergence.is_branch(block)) {
        // Threads that can reach no barrier are as good as ended, and the others are judged without them.
        let mut follow = |block| {
            let onward: Vec<Block> =
                kernel.successors(block).filter(|&target| before_barrier.contains(target)).collect();
            let ends = |target: Block| {
                !before_barrier.contains(target) && kernel.blocks[target].terminator != Terminator::Trap
            };
            if !onward.is_empty() && kernel.successors(block).any(ends) {
                schedule = Schedule::Thinning;
            }
            onward
        };
        if !meet_before_barrier(structure, &barriers, follow(branch), &mut follow) {
            return Schedule::Scattered;
        }
    }
    schedule
}

/// Whether threads that start at these blocks are all in one place again before any of them reaches a barrier.
fn meet_before_barrier(
    structure: &Structure,
    barriers: &EntitySet<Block>,
    starts: Vec<Block>,
    mut follow: impl FnMut(Block) -> Vec<Block>,
) -> bool {
    // Deeper loops go first, so that those who have left a loop wait for those still in it.
    let priority =
        |block: Block| (std::cmp::Reverse(structure.loops.around(block).count()), structure.cfg.position(block));
    let mut places: std::collections::BTreeSet<_> = starts.into_iter().map(priority).collect();
    let mut visited = EntitySet::new();
    while places.len() > 1
        && let Some((_, position)) = places.pop_first()
    {
        let block = structure.cfg.order[position];
        if barriers.contains(block) {
            return false;
        }
        visited.insert(block);
        for target in follow(block) {
            // One party would start the loop's next round ahead of another that is still in this one.
            let overtakes = structure.is_back_edge(block, target)
                && structure
                    .loops
                    .headed_by(target)
                    .is_some_and(|id| structure.loops.all[id].blocks.iter().any(|&block| barriers.contains(block)));
            if overtakes {
                return false;
            }
            if !visited.contains(target) {
                places.insert(priority(target));
            }
        }
    }
    true
}

struct Copier<'a> {
    plan: &'a Plan<'a>,
    region: Function,
    ssa: SsaBuilder,
    vars: FxHashMap<Value, Var>,
    copies: FxHashMap<Block, Block>,
    pending: Vec<Block>,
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
            round,
        }
    }

    fn copy(mut self, point: Option<usize>) -> Function {
        let start = self.enter(point);
        if let Some(point) = point {
            self.restore(start, &self.plan.needs[point]);
        }
        self.copy_block(start, point.map_or((Function::ENTRY, 0), |point| self.plan.points[point]));
        while let Some(block) = self.pending.pop() {
            let copy = self.copies[&block];
            let params = self.region.blocks[copy].params.clone();
            self.plan.kernel.blocks[block]
                .params
                .iter()
                .zip(params)
                .for_each(|(&old, new)| self.define(copy, old, new));
            self.copy_block(copy, (block, 0));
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
        match point.filter(|_| self.plan.schedule != Schedule::Together) {
            Some(point) => {
                let address = element(&mut builder, self.plan.states, Type::I32);
                let (found, expected) =
                    (builder.load(Space::Local, address, Type::I32), state(&mut builder, point, self.round));
                let waits_here = builder.compare(Condition::Eq, found, expected);
                builder.branch(waits_here, start, idle);
            }
            None => builder.jump(start, &[]),
        }
        start
    }

    fn restore(&mut self, start: Block, needs: &Needs) {
        let kernel = self.plan.kernel;
        for &value in &needs.passed {
            let param = self.region.add_param(Function::ENTRY, kernel.ty(value));
            self.define(start, value, param);
        }
        for &value in &needs.saved {
            let (mut builder, ty) = (Builder::new(&mut self.region, start), saved_type(kernel.ty(value)));
            let address = element(&mut builder, self.plan.saves.offsets[value], ty);
            let loaded = builder.load(Space::Local, address, ty);
            let restored = builder.resize(loaded, kernel.ty(value), false);
            self.define(start, value, restored);
        }
        for inst in needs.recomputed.iter().filter_map(|&value| kernel.defining_inst(value)) {
            self.copy_inst(start, &kernel.insts[inst]);
        }
    }

    fn copy_block(&mut self, copy: Block, (block, first): ResumePoint) {
        let kernel = self.plan.kernel;
        let data = &kernel.blocks[block];
        for (index, inst) in data.insts.iter().map(|&inst| &kernel.insts[inst]).enumerate().skip(first) {
            if inst.op == Op::Barrier {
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
            edge.target = *self.copies.entry(edge.target).or_insert_with(|| {
                self.pending.push(edge.target);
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

    /// Ends the region at a barrier, or at the thread's end.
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
        if plan.schedule != Schedule::Together {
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
