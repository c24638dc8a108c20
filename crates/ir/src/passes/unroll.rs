//! Unrolls the loops that end within a few rounds, as those that stride by a known block size often do.

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;

use super::bounds::decide;
use crate::cfg::{Cfg, Dominators, EdgeId};
use crate::loops::{Loop, Loops};
use crate::*;

const MOST_ROUNDS: usize = 8;
const MOST_INSTS: usize = 320;

/// Expects loops that are canonical and closed. Leaves each loop behind its unrolled rounds, for
/// [`super::simplify`] to find unreachable. Returns whether it unrolled any.
pub fn unroll_short_loops(func: &mut Function) -> bool {
    let cfg = Cfg::new(func);
    let dominators = Dominators::new(&cfg);
    let loops = Loops::new(&cfg, &dominators);
    let outer: EntitySet<Loop> = set_of(loops.all.values().filter_map(|data| data.parent));
    let mut changed = false;
    for (id, data) in loops.all.iter().filter(|&(id, _)| !outer.contains(id)) {
        let (back, entering): (Vec<EdgeId>, Vec<EdgeId>) =
            cfg.incoming(data.header).iter().partition(|(source, _)| loops.contains(id, *source));
        let insts = || data.blocks.iter().flat_map(|&block| &func.blocks[block].insts);
        // Each copy of a barrier or a yield would start a region of its own.
        if insts().any(|&inst| matches!(func.insts[inst].op, Op::Barrier | Op::Yield)) {
            continue;
        }
        let always_tested = data.blocks.iter().filter(|&&block| dominators.dominates(block, back[0].0));
        let exits: Vec<(Value, bool)> = always_tested.filter_map(|&block| exit_test(func, &loops, id, block)).collect();
        let most = MOST_ROUNDS.min(MOST_INSTS / (insts().count() + 1));
        if let Some(rounds) = count_rounds(func, data.header, [entering[0], back[0]], &exits, most) {
            (0..rounds).fold(entering[0], |entry, _| peel(func, &data.blocks, entry, back[0]));
            changed = true;
        }
    }
    changed
}

/// The block's condition, and the value for which it leaves the loop.
fn exit_test(func: &Function, loops: &Loops, id: Loop, block: Block) -> Option<(Value, bool)> {
    let Terminator::Branch(condition, edges) = &func.blocks[block].terminator else { return None };
    edges.iter().position(|edge| !loops.contains(id, edge.target)).map(|side| (*condition, side == 0))
}

/// Follows the counters that step by a constant, up to the round in which every thread leaves.
fn count_rounds(
    func: &Function,
    header: Block,
    edges: [EdgeId; 2],
    exits: &[(Value, bool)],
    most: usize,
) -> Option<usize> {
    let [starts, nexts] = edges.map(|(source, index)| &func.blocks[source].terminator.edges()[index].args);
    let counter = |(&param, (&start, &next)): (&Value, (&Value, &Value))| {
        let (Op::Binary(op), &[_, step]) = func.expression(next).filter(|(_, args)| args.first() == Some(&param))?
        else {
            return None;
        };
        Some(((param, func.as_constant(start)?), (op, func.as_constant(step)?)))
    };
    let (mut assumed, steps): (Vec<_>, Vec<_>) =
        func.blocks[header].params.iter().zip(starts.iter().zip(nexts)).filter_map(counter).unzip();
    (1..=most).find(|_| {
        let ends = exits.iter().any(|&(condition, leaves)| decide(func, condition, &assumed) == Some(leaves));
        for ((param, bits), &(op, step)) in assumed.iter_mut().zip(&steps) {
            *bits = eval::binary(op, func.ty(*param), *bits, step);
        }
        ends
    })
}

/// Puts a copy of the loop's body on the edge that enters it, and returns the edge that enters it now.
fn peel(func: &mut Function, blocks: &[Block], entry: EdgeId, back: EdgeId) -> EdgeId {
    let copies: FxHashMap<Block, Block> = blocks.iter().map(|&block| (block, func.add_block())).collect();
    let mut values: FxHashMap<Value, Value> = FxHashMap::default();
    for &block in blocks {
        let data = func.blocks[block].clone();
        let mut builder = Builder::new(func, copies[&block]);
        for param in data.params {
            values.insert(param, builder.func.add_param(builder.block, builder.ty(param)));
        }
        for inst in data.insts {
            let InstData { op, args, results, location } = builder.func.insts[inst].clone();
            let args: Values = args.iter().map(|arg| *values.get(arg).unwrap_or(arg)).collect();
            builder.location = location;
            values.extend(results.iter().copied().zip(builder.inst(op, &args, &builder.func.types(&results))));
        }
        let mut terminator = data.terminator;
        terminator.map_uses(|value| *values.get(&value).unwrap_or(&value));
        for edge in terminator.edges_mut().iter_mut().filter(|edge| edge.target != blocks[0]) {
            edge.target = *copies.get(&edge.target).unwrap_or(&edge.target);
        }
        builder.location = data.location;
        builder.terminate(terminator);
    }
    func.blocks[entry.0].terminator.edges_mut()[entry.1].target = copies[&blocks[0]];
    (copies[&back.0], back.1)
}
