//! Lets threads wait for one another.
//!
//! A gang runs until it leaves its region, so a thread that it waits for would never get a turn. Each wait therefore
//! gets an [`Op::Yield`], at which the kernel is cut as at a barrier.

mod cells;
mod detect;
mod named;
mod resume;

use cranelift_entity::EntitySet;
use warploom_ir::BinaryOp::*;
use warploom_ir::loops::Loop;
use warploom_ir::*;

pub use cells::Cell;
pub use detect::first_wait;
pub use resume::choose_party;

use super::{any_op, normalise};
use crate::Unsupported;
use crate::analysis::{Analysis, Gang, Structure, insts_after};
use detect::{Wait, find_wait};

/// The rounds between two yields of a loop that only polls, and of one that may get somewhere by itself. With a single
/// round, the loop would be no loop any more, and nothing would make the lanes that yield go before those that leave.
const POLLING_ROUNDS: u64 = 2;
const WORKING_ROUNDS: u64 = 64;

const ALL_LANES: u64 = u32::MAX as u64;

pub fn has_waits(func: &Function) -> bool {
    if any_op(func, |op| matches!(op, Op::NamedBarrier { .. })) {
        return true;
    }
    any_op(func, |op| matches!(op, Op::Atomic(..) | Op::Load(Access { volatile: true, .. }))) && {
        let mut func = func.clone();
        normalise(&mut func);
        first_wait(&func, &Structure::new(&func)).is_some()
    }
}

/// Expects thread indices to be computed from the rank.
pub fn add_yields(func: &mut Function) -> Result<(), Unsupported> {
    normalise(func);
    named::check(func)?;
    let structure = Structure::new(func);
    let warp = Analysis::of_gang(func, &structure, Gang { width: WARP_SIZE, speculates: false, huge_buffers: false });
    let waits: Vec<(Loop, Wait)> =
        structure.loops.all.keys().filter_map(|id| Some((id, find_wait(func, &structure, id)?))).collect();
    let splits: Vec<bool> = waits.iter().map(|&(id, _)| splits_warps(func, &structure, &warp, id)).collect();

    let exits = waits.iter().flat_map(|&(id, _)| exit_edges(func, &structure, id));
    exits.collect::<std::collections::BTreeSet<_>>().into_iter().for_each(|edge| note_passing(func, edge));
    let mut splitting = Vec::new();
    for ((id, wait), splits) in waits.into_iter().zip(splits) {
        let header = structure.loops.all[id].header;
        let (latches, entries): (Vec<_>, Vec<_>) =
            structure.cfg.predecessors(header).partition(|&source| structure.loops.contains(id, source));
        let rounds = if wait.only_polls { POLLING_ROUNDS } else { WORKING_ROUNDS };
        let pause = add_pause(func, [entries[0], header, latches[0]], rounds);
        splitting.extend(splits.then_some(pause));
    }
    reunite_warps(func, &splitting);
    named::expand(func);
    Ok(())
}

/// The lanes that an instruction needs to be there, if it involves others.
fn members(func: &mut Function, inst: Inst) -> Option<Value> {
    match func.insts[inst].op {
        Op::Warp(_) | Op::WarpReduce(_) => Some(func.insts[inst].args[0]),
        Op::NamedBarrier { .. } => Some(func.constant(Type::I32, ALL_LANES)),
        _ => None,
    }
}

fn needs_whole_warp(func: &Function, inst: Inst) -> bool {
    let data = &func.insts[inst];
    match data.op {
        Op::Warp(_) | Op::WarpReduce(_) => func.as_constant(data.args[0]) == Some(ALL_LANES),
        op => matches!(op, Op::NamedBarrier { .. }),
    }
}

/// Whether some lanes of a warp may yield in the loop while others go on.
fn splits_warps(func: &Function, structure: &Structure, warp: &Analysis, id: Loop) -> bool {
    let is_own = |block| structure.loops.innermost(block) == Some(id) && structure.is_in_every_round(block);
    let blocks = structure.loops.all[id].blocks.iter().copied().filter(|&block| is_own(block));
    let mut insts = blocks.flat_map(|block| func.blocks[block].insts.iter().copied());
    warp.divergence.is_loop(id) || !insts.any(|inst| needs_whole_warp(func, inst))
}

fn exit_edges(func: &Function, structure: &Structure, id: Loop) -> Vec<cfg::EdgeId> {
    let edges = |&block: &Block| func.successors(block).enumerate().map(move |(index, target)| (block, index, target));
    let leaving = structure.loops.all[id].blocks.iter().flat_map(edges);
    leaving
        .filter(|&(.., target)| !structure.loops.contains(id, target))
        .map(|(block, index, _)| (block, index))
        .collect()
}

fn note_passing(func: &mut Function, (source, index): cfg::EdgeId) {
    let block = func.add_block();
    let edge = std::mem::replace(&mut func.blocks[source].terminator.edges_mut()[index], block.into());
    let mut builder = Builder { location: func.blocks[source].location, func, block };
    Cell::Passed.set(&mut builder, 1);
    builder.terminate(Terminator::Jump(edge));
}

/// Where a loop yields: `before` decides whether to, and all threads go on in `after`.
struct Pause {
    before: Block,
    inst: Inst,
    after: Block,
}

/// Makes a loop yield once in so many rounds. `entry` and `latch` end in plain jumps to `header`.
fn add_pause(func: &mut Function, [entry, header, latch]: [Block; 3], rounds: u64) -> Pause {
    let (pause, after) = (func.add_block(), func.split_block(latch, func.blocks[latch].insts.len()));
    let [count, carried] = [header, after].map(|block| func.add_param(block, Type::I32));
    let zero = func.constant(Type::I32, 0);
    for (block, arg) in [(entry, zero), (after, carried)] {
        func.blocks[block].terminator.edges_mut()[0].args.push(arg);
    }

    let mut builder = Builder { location: func.blocks[after].location, func, block: latch };
    let next = builder.binary_with(Add, count, 1);
    let goes_on = builder.compare_with(Condition::ULt, next, rounds);
    builder.terminate(Terminator::Branch(goes_on, [Edge { target: after, args: [next][..].into() }, pause.into()]));
    builder.block = pause;
    Cell::Polling.set(&mut builder, 1);
    builder.inst(Op::Yield, &[], &[]);
    builder.jump(after, &[zero]);
    let inst = *func.blocks[pause].insts.last().expect("the yield has just been added");
    Pause { before: latch, inst, after }
}

/// Makes the exchanges that follow these pauses wait for their members.
fn reunite_warps(func: &mut Function, splitting: &[Pause]) {
    let starts = set_of(splitting.iter().map(|pause| pause.inst));
    let reunites = |inst| needs_whole_warp(func, inst) || matches!(func.insts[inst].op, Op::Barrier | Op::BarrierCount);
    let apart: EntitySet<Inst> = insts_after(func, |inst| starts.contains(inst), reunites);
    let mut exchanges = Vec::new();
    for block in cfg::reverse_postorder(func) {
        let mut united = None;
        for (index, inst) in func.blocks[block].insts.clone().into_iter().enumerate() {
            if let Some(members) = members(func, inst).filter(|_| apart.contains(inst))
                && united.replace(members) != Some(members)
                && !matches!(func.expression(members), Some((Op::ActiveMask, _)))
            {
                exchanges.push((block, index, members));
            }
        }
    }
    if exchanges.is_empty() {
        return;
    }
    splitting.iter().for_each(|pause| mark_absence(func, pause));
    // From the back, so that the places of the others stay valid.
    for (block, index, members) in exchanges.into_iter().rev() {
        let pause = wait_for_members(func, block, index, members);
        mark_absence(func, &pause);
    }
}

fn wait_for_members(func: &mut Function, block: Block, index: usize, members: Value) -> Pause {
    let rest = func.split_block(block, index);
    let [header, latch] = [(); 2].map(|()| func.add_block());
    let mut builder = Builder { location: func.blocks[rest].location, func, block };
    builder.jump(header, &[]);
    builder.block = latch;
    builder.jump(header, &[]);
    builder.block = header;
    let warp = cells::warp(&mut builder);
    let absent = Cell::Absent(warp).get(&mut builder);
    let missing = builder.binary(And, absent, members);
    let are_all_here = builder.compare_with(Condition::Eq, missing, 0);
    builder.branch(are_all_here, rest, latch);
    add_pause(func, [block, header, latch], POLLING_ROUNDS)
}

/// Keeps the lane's bit in [`Cell::Absent`] set for as long as it may be yielding.
fn mark_absence(func: &mut Function, pause: &Pause) {
    for (block, op) in [(pause.before, AtomicOp::Or), (pause.after, AtomicOp::And)] {
        let mut builder = Builder::new(func, block);
        let (warp, bit) = (cells::warp(&mut builder), cells::lane_bit(&mut builder));
        let operand = if op == AtomicOp::And { builder.not(bit) } else { bit };
        Cell::Absent(warp).update(&mut builder, op, operand);
    }
}
