//! Gives each cycle of the graph a single entry.

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;

use crate::cfg::{Cfg, Dominators};
use crate::loops::Loops;
use crate::*;

/// Enters each cycle that has several entries through one new block, which then branches to the entry that was meant.
pub(super) fn make_reducible(func: &mut Function) {
    loop {
        let cfg = Cfg::new(func);
        let dominators = Dominators::new(&cfg);
        let Some(entry) = Loops::new(&cfg, &dominators).irreducible else { return };
        let entries = cycle_entries(func, &cfg, &dominators, entry);
        let mut ssa = SsaBuilder::default();
        demote(func, &cfg, &mut ssa);
        dispatch(func, &cfg, &mut ssa, &entries);
        ssa.finish(func);
    }
}

/// The entries of the largest cycle through `entry` that avoids its immediate dominator.
fn cycle_entries(func: &Function, cfg: &Cfg, dominators: &Dominators, entry: Block) -> Vec<Block> {
    let above = dominators.immediate(entry).unwrap_or(Function::ENTRY);
    let flood = |neighbours: &dyn Fn(Block) -> Vec<Block>| {
        let (mut seen, mut pending) = (EntitySet::new(), vec![entry]);
        while let Some(block) = pending.pop() {
            if block != above && dominators.dominates(above, block) && seen.insert(block) {
                pending.extend(neighbours(block));
            }
        }
        seen
    };
    let (after, before) =
        (flood(&|block| func.successors(block).collect()), flood(&|block| cfg.predecessors(block).collect()));
    let in_cycle = |block| after.contains(block) && before.contains(block);
    cfg.order.iter().copied().filter(|&block| in_cycle(block) && !cfg.predecessors(block).all(in_cycle)).collect()
}

/// Makes every value a variable, so that edges can be moved without regard for dominance.
fn demote(func: &mut Function, cfg: &Cfg, ssa: &mut SsaBuilder) {
    let mut vars: FxHashMap<Value, Var> = FxHashMap::default();
    let mut define = |func: &Function, ssa: &mut SsaBuilder, block, value| {
        let var = ssa.declare(func.ty(value));
        ssa.write(block, var, value);
        vars.insert(value, var);
    };
    for &block in &cfg.order {
        let data = &func.blocks[block];
        let results = data.insts.iter().flat_map(|&inst| &func.insts[inst].results);
        data.params.iter().chain(results).for_each(|&value| define(func, ssa, block, value));
    }
    for &block in &cfg.order {
        func.map_block_uses(block, |func, value| vars.get(&value).map_or(value, |&var| ssa.read(func, block, var)));
    }
}

fn dispatch(func: &mut Function, cfg: &Cfg, ssa: &mut SsaBuilder, entries: &[Block]) {
    let head = func.add_block();
    let choice = func.add_param(head, Type::I32);
    let mut test = head;
    for (number, &entry) in entries.iter().enumerate() {
        let (source, index) = cfg.incoming(entry)[0];
        let types = func.types(&func.blocks[source].terminator.edges()[index].args);
        let carried: Vec<Var> = types.into_iter().map(|ty| ssa.declare(ty)).collect();
        for &(source, index) in cfg.incoming(entry) {
            let stub = func.add_block();
            let edge = std::mem::replace(&mut func.blocks[source].terminator.edges_mut()[index], stub.into());
            carried.iter().zip(edge.args).for_each(|(&var, arg)| ssa.write(stub, var, arg));
            let number = func.constant(Type::I32, number as u64);
            Builder::new(func, stub).jump(head, &[number]);
        }
        let edge = Edge { target: entry, args: carried.iter().map(|&var| ssa.read(func, test, var)).collect() };
        let next = func.add_block();
        let mut builder = Builder::new(func, test);
        let meant = builder.compare_with(Condition::Eq, choice, number as u64);
        let is_last = number + 1 == entries.len();
        builder.terminate(if is_last {
            Terminator::Jump(edge)
        } else {
            Terminator::Branch(meant, [edge, next.into()])
        });
        test = next;
    }
}
