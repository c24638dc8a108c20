//! Moves restored and recomputed values down to their uses, so that idle gangs skip them and they hold no registers
//! before their time.

use warploom_ir::*;

use crate::analysis::Structure;

/// `saves_start` is the offset in scratch memory from which on the saved values lie. They are written only as a thread
/// leaves the region.
pub fn sink(func: &mut Function, saves_start: u64) {
    let structure = Structure::new(func);
    let (dominators, loops) = (&structure.dominators, &structure.loops);
    let is_restore = |func: &Function, inst: &InstData| {
        let array =
            || func.with_constant(BinaryOp::Add, inst.args[0]).filter(|&(offset, _)| is_rank_multiple(func, offset));
        inst.op == Op::Load(Access::plain(Space::Local))
            && array().is_some_and(|(_, array)| array >= saves_start && array < 1 << 31)
    };

    let mut needed_in: SecondaryMap<Value, Option<Block>> = SecondaryMap::new();
    let mut arriving: SecondaryMap<Block, Vec<Inst>> = SecondaryMap::new();
    for &block in structure.cfg.order.iter().rev() {
        let need = |needed_in: &mut SecondaryMap<Value, Option<Block>>, value: Value, at: Block| {
            needed_in[value] = Some(needed_in[value].map_or(at, |other| dominators.common(other, at)));
        };
        func.blocks[block].terminator.uses().for_each(|value| need(&mut needed_in, value, block));
        let mut kept = Vec::new();
        for &inst in func.blocks[block].insts.iter().rev() {
            let data = &func.insts[inst];
            let mut home = block;
            if let (&[result], true) = (&data.results[..], data.op.is_pure() || is_restore(func, data)) {
                home = needed_in[result].unwrap_or(block);
                // Moving down the path that every round takes would only keep the operands alive for longer.
                while home != block
                    && (loops.innermost(home) != loops.innermost(block) || structure.is_in_every_round(home))
                {
                    home = dominators.immediate(home).unwrap_or(block);
                }
            }
            data.args.iter().for_each(|&arg| need(&mut needed_in, arg, home));
            if home == block { kept.push(inst) } else { arriving[home].push(inst) }
        }
        kept.reverse();
        func.blocks[block].insts = kept;
    }
    for (block, insts) in arriving.iter().filter(|(_, insts)| !insts.is_empty()) {
        func.blocks[block].insts.splice(..0, insts.iter().rev().copied());
    }
}

fn is_rank_multiple(func: &Function, value: Value) -> bool {
    let rank = func.with_constant(BinaryOp::Shl, value).map_or(value, |(rank, _)| rank);
    matches!(func.expression(rank), Some((Op::Special(Special::ThreadRank), _)))
}
