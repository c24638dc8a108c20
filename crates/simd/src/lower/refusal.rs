//! Finds what only the interpreter can run.

use warploom_ir::*;

use super::waiting::first_wait;
use crate::Unsupported;
use crate::analysis::{Analysis, Gang, Structure};

/// A function that is not inlined runs for one thread at a time, from its start to its return.
pub fn check_callee(func: &Function) -> Result<(), Unsupported> {
    let meets = |op| {
        matches!(
            op,
            Op::Barrier | Op::BarrierCount | Op::NamedBarrier { .. } | Op::Warp(_) | Op::WarpReduce(_) | Op::ActiveMask
        )
    };
    let meeting = func.live_insts().map(|inst| &func.insts[inst]).find(|inst| meets(inst.op)).map(|inst| inst.location);
    let blocks = cfg::reverse_postorder(func).into_iter().map(|block| &func.blocks[block]);
    let exit = blocks.filter(|data| data.terminator == Terminator::Exit).map(|data| data.location).next();
    meeting
        .or(exit)
        .map_or(Ok(()), |location| Err(Unsupported::new("threads meet or end in a recursive function", location)))
}

pub fn check_no_wait(callee: &Function) -> Result<(), Unsupported> {
    match first_wait(callee, &Structure::new(callee)) {
        Some(wait) => Err(Unsupported::new("a thread waits for another in a recursive function", wait.location)),
        None => Ok(()),
    }
}

pub fn check(func: &Function, structure: &Structure) -> Result<(), Unsupported> {
    match find_split_exchange(func, structure) {
        Some(location) => Err(Unsupported::new("the lanes of a warp meet on different paths", location)),
        None => Ok(()),
    }
}

/// The same exchange, with overlapping members, on both sides of a divergent branch. A gang runs one side after the
/// other, where a GPU would pair the two up.
fn find_split_exchange(func: &Function, structure: &Structure) -> Option<Location> {
    let mut exchanges = Vec::new();
    for &block in &structure.cfg.order {
        let insts = func.blocks[block].insts.iter().map(|&inst| &func.insts[inst]);
        exchanges
            .extend(insts.filter(|inst| matches!(inst.op, Op::Warp(_) | Op::WarpReduce(_))).map(|inst| (block, inst)));
    }
    if exchanges.len() < 2 {
        return None;
    }
    let analysis =
        Analysis::of_gang(func, structure, Gang { width: WARP_SIZE, speculates: false, huge_buffers: false });
    let from_activity =
        |inst: &InstData| matches!(func.expression(inst.args[0]), Some((Op::ActiveMask | Op::Warp(_), _)));
    structure.cfg.order.iter().filter(|&&block| analysis.divergence.is_branch(block)).find_map(|&branch| {
        let sides: Vec<Block> =
            func.successors(branch).filter(|&side| structure.cfg.incoming(side).len() == 1).collect();
        let &[then, otherwise] = &sides[..] else { return None };
        let within = |side| {
            exchanges
                .iter()
                .filter(move |&&(block, inst)| structure.dominators.dominates(side, block) && !from_activity(inst))
        };
        let meets = |a: &InstData| within(otherwise).any(|(_, b)| a.op == b.op && a.args[0] == b.args[0]);
        within(then).find(|(_, inst)| meets(inst)).map(|(_, inst)| inst.location)
    })
}
