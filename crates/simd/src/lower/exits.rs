//! Makes it cheaper for threads to leave a loop one by one.

use warploom_ir::*;

use crate::analysis::{Analysis, Structure};

/// Splits each exit test into the part that all threads share and the part that they do not. The shared part, such as a
/// limit on the number of rounds, then costs one scalar branch and no vector work.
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

/// Lets narrow values leave their loop as `I32`, since the mask would otherwise be packed to their width in each round.
/// Expects closed loops.
pub fn widen(func: &mut Function) {
    let structure = Structure::new(func);
    for &block in &structure.cfg.order {
        let edges = structure.cfg.incoming(block);
        if !edges.iter().any(|&(source, _)| structure.loops.left_by(source, block).next().is_some()) {
            continue;
        }
        for (index, narrow) in func.blocks[block].params.clone().into_iter().enumerate() {
            let ty @ (Type::I8 | Type::I16) = func.ty(narrow) else { continue };
            for &(source, edge) in edges {
                let arg = func.blocks[source].terminator.edges()[edge].args[index];
                let widened = Builder::new(func, source).resize(arg, Type::I32, false);
                func.blocks[source].terminator.edges_mut()[edge].args[index] = widened;
            }
            let wide = func.add_param(block, Type::I32);
            func.blocks[block].params.swap_remove(index);
            let truncated = Builder::new(func, block).resize(wide, ty, false);
            func.blocks[block].insts.rotate_right(1);
            func.map_uses(|value| if value == narrow { truncated } else { value });
        }
    }
}
