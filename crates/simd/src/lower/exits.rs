//! Splits a loop's exit test into the part that all threads share and the part that they do not.
//!
//! The shared part, such as a limit on the number of rounds, then costs one scalar branch and no vector work.

use warploom_ir::*;

use crate::analysis::{Analysis, Structure};

pub fn split(func: &mut Function) {
    let structure = Structure::new(func);
    let analysis = Analysis::of_block(func, &structure);
    for &block in &structure.cfg.order {
        let Terminator::Branch(condition, edges) = func.blocks[block].terminator.clone() else { continue };
        let Some((Op::Binary(op @ (BinaryOp::And | BinaryOp::Or)), &[a, b])) = func.expression(condition) else {
            continue;
        };
        let (shared, own) = if analysis.is_uniform(a) { (a, b) } else { (b, a) };
        // The edge that the shared part alone can decide on.
        let decided = usize::from(op == BinaryOp::And);
        let leaves = structure.loops.left_by(block, edges[decided].target).next().is_some();
        if !leaves || !analysis.is_uniform(shared) || analysis.is_uniform(own) {
            continue;
        }
        let rest = func.split_block(block, func.blocks[block].insts.len());
        let mut first = edges.clone();
        first[1 - decided] = rest.into();
        func.blocks[block].terminator = Terminator::Branch(shared, first);
        func.blocks[rest].terminator = Terminator::Branch(own, edges);
    }
}
