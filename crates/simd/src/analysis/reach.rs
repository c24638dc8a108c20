//! Which instructions a thread can come to between two kinds of event.

use cranelift_entity::EntitySet;
use warploom_ir::*;

/// The instructions on the paths from just after one that `starts`, up to and including the next that `stops`.
pub fn insts_after(func: &Function, starts: impl Fn(Inst) -> bool, stops: impl Fn(Inst) -> bool) -> EntitySet<Inst> {
    let mut pending = Vec::new();
    for block in cfg::reverse_postorder(func) {
        let insts = func.blocks[block].insts.iter().enumerate();
        pending.extend(insts.filter(|&(_, &inst)| starts(inst)).map(|(index, _)| (block, index + 1)));
    }
    let (mut reached, mut entered) = (EntitySet::new(), EntitySet::new());
    while let Some((block, first)) = pending.pop() {
        let goes_on = func.blocks[block].insts[first..].iter().all(|&inst| {
            reached.insert(inst);
            !stops(inst)
        });
        if goes_on {
            pending.extend(func.successors(block).filter(|&next| entered.insert(next)).map(|next| (next, 0)));
        }
    }
    reached
}
