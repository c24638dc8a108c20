//! Brings loops into the form that the vectoriser walks.

use rustc_hash::FxHashMap;

use crate::cfg::{Cfg, Dominators, EdgeId};
use crate::loops::Loops;
use crate::*;

/// Gives every cycle one entry, and every loop one edge that enters it and one back edge, both from plain jumps.
pub fn canonicalise_loops(func: &mut Function) {
    super::reducible::make_reducible(func);
    let cfg = Cfg::new(func);
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    for (id, data) in loops.all.iter() {
        let (back, entering): (Vec<_>, Vec<_>) =
            cfg.incoming(data.header).iter().partition(|&&(source, _)| loops.contains(id, source));
        for edges in [back, entering] {
            funnel(func, data.header, &edges);
        }
    }
    super::remove_trivial_params(func);
}

/// Leads the edges, which all go to `target`, through one new block.
fn funnel(func: &mut Function, target: Block, edges: &[EdgeId]) {
    let block = func.add_block();
    let args: Values =
        func.types(&func.blocks[target].params).into_iter().map(|ty| func.add_param(block, ty)).collect();
    let location = func.blocks[edges[0].0].location;
    Builder { func, block, location }.jump(target, &args);
    for &(source, index) in edges {
        func.blocks[source].terminator.edges_mut()[index].target = block;
    }
}

/// Passes each value that is used after its loop through a parameter of the blocks that follow the loop, since lanes
/// leave in different rounds.
pub fn close_loops(func: &mut Function) {
    let cfg = Cfg::new(func);
    let dominators = Dominators::new(&cfg);
    let loops = Loops::new(&cfg, &dominators);
    let defined_in = cfg.defining_blocks(func);
    let mut closed: FxHashMap<(Block, Value), Value> = FxHashMap::default();
    let mut pending: Vec<(Block, Value)> = Vec::new();
    let mut reach = |func: &mut Function, pending: &mut Vec<_>, mut block: Block, value: Value| {
        let Some(home) = loops.innermost(defined_in[value]).filter(|&home| !loops.contains(home, block)) else {
            return value;
        };
        // The value is the same all the way down from the first block after the loop that dominates the use.
        while let Some(above) = dominators.immediate(block).filter(|&above| !loops.contains(home, above)) {
            block = above;
        }
        *closed.entry((block, value)).or_insert_with(|| {
            pending.push((block, value));
            func.add_param(block, func.ty(value))
        })
    };

    for &block in &cfg.order {
        func.map_block_uses(block, |func, value| reach(func, &mut pending, block, value));
    }
    let mut next = 0;
    while let Some(&(block, value)) = pending.get(next) {
        next += 1;
        for &(source, index) in cfg.incoming(block) {
            let arg = reach(func, &mut pending, source, value);
            func.blocks[source].terminator.edges_mut()[index].args.push(arg);
        }
    }
    // A new parameter may itself stand in an outer loop and be used after that.
    if pending.iter().any(|&(block, _)| loops.innermost(block).is_some()) {
        close_loops(func);
    }
}
