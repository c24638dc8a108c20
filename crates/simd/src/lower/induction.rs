//! Splits a loop counter that starts at a different value in each thread into that start and a shared count.
//!
//! The start keeps its shape, and can be computed again after a barrier; the count is a scalar.

use warploom_ir::*;

use crate::analysis::{Analysis, Structure};

pub fn split(func: &mut Function) {
    let structure = Structure::new(func);
    let analysis = Analysis::of_block(func, &structure);
    let mut replacements: SecondaryMap<Value, Option<Value>> = SecondaryMap::new();
    for (id, data) in structure.loops.all.iter() {
        let &[first, second] = structure.cfg.incoming(data.header) else { continue };
        let (entry, latch) =
            if structure.loops.contains(id, first.0) { (second.0, first.0) } else { (first.0, second.0) };
        for (index, counter) in func.blocks[data.header].params.clone().into_iter().enumerate() {
            let [start, next] = [entry, latch].map(|block| func.blocks[block].terminator.edges()[0].args[index]);
            let Some(steps) = uniform_steps(func, &analysis, counter, next).filter(|_| !analysis.is_uniform(start))
            else {
                continue;
            };

            let count = func.add_param(data.header, func.ty(counter));
            let mut builder = Builder::new(func, latch);
            let next_count = steps.into_iter().fold(count, |count, (op, step)| builder.binary(op, count, step));
            let zero = func.constant(func.ty(counter), 0);
            for (block, arg) in [(entry, zero), (latch, next_count)] {
                func.blocks[block].terminator.edges_mut()[0].args.push(arg);
            }
            replacements[counter] = Some(Builder::new(func, data.header).binary(BinaryOp::Add, start, count));
            func.blocks[data.header].insts.rotate_right(1);
        }
    }
    func.map_uses(|value| replacements[value].unwrap_or(value));
}

/// The uniform values that are added to `counter`, or taken from it, to give `next`.
fn uniform_steps(
    func: &Function,
    analysis: &Analysis,
    counter: Value,
    mut next: Value,
) -> Option<Vec<(BinaryOp, Value)>> {
    let mut steps = Vec::new();
    while next != counter {
        let (op, rest, step) = match func.expression(next)? {
            (Op::Binary(op @ (BinaryOp::Add | BinaryOp::Sub)), &[a, b]) if analysis.is_uniform(b) => (op, a, b),
            (Op::Binary(BinaryOp::Add), &[a, b]) if analysis.is_uniform(a) => (BinaryOp::Add, b, a),
            _ => return None,
        };
        steps.push((op, step));
        next = rest;
    }
    Some(steps)
}
