//! Nests the blocks of a reducible graph, so that running them in order visits each after all that lead to it.

use warploom_ir::cfg::{Cfg, Dominators};
use warploom_ir::loops::{Loop, Loops};
use warploom_ir::*;

/// Where a block's code stands.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Placement {
    /// On the one edge that leads to it.
    #[default]
    Inline,
    /// After the code of its immediate dominator, or after the loops that it leaves behind.
    Merge,
}

/// A block, with all that is nested in it.
#[derive(Clone, Copy, Default)]
pub struct Bulk {
    pub insts: usize,
    pub touches_memory: bool,
}

/// Expects loops in the form that [`passes::canonicalise_loops`] gives.
pub struct Structure {
    pub cfg: Cfg,
    pub dominators: Dominators,
    pub loops: Loops,
    pub placement: SecondaryMap<Block, Placement>,
    /// The merges that follow a block's own code, in order.
    pub merges: SecondaryMap<Block, Vec<Block>>,
    pub after_loop: SecondaryMap<Loop, Vec<Block>>,
    pub bulk: SecondaryMap<Block, Bulk>,
    pub loop_bulk: SecondaryMap<Loop, Bulk>,
}

impl Structure {
    pub fn new(func: &Function) -> Structure {
        let cfg = Cfg::new(func);
        let dominators = Dominators::new(&cfg);
        let loops = Loops::new(&cfg, &dominators);
        let mut placement = SecondaryMap::new();
        let (mut merges, mut after_loop) = (SecondaryMap::<_, Vec<_>>::new(), SecondaryMap::<_, Vec<_>>::new());
        let (mut bulk, mut loop_bulk) = (SecondaryMap::<_, Bulk>::new(), SecondaryMap::<_, Bulk>::new());
        for &block in &cfg.order {
            let insts = &func.blocks[block].insts;
            let touches_memory = insts.iter().any(|&inst| match func.insts[inst].op {
                Op::Load(access) | Op::Store(access) => access.space != Space::Param,
                op => matches!(op, Op::Atomic(..)),
            });
            bulk[block] = Bulk { insts: insts.len() + 1, touches_memory };
            loops.around(block).for_each(|id| loop_bulk[id].add(bulk[block]));

            let Some(above) = dominators.immediate(block) else { continue };
            match loops.left_by(above, block).last() {
                Some(left) => after_loop[left].push(block),
                None if cfg.incoming(block).len() == 1 || loops.headed_by(block).is_some() => continue,
                None => merges[above].push(block),
            }
            placement[block] = Placement::Merge;
        }
        for &block in cfg.order.iter().rev() {
            if let Some(above) = dominators.immediate(block) {
                let owner = loops.left_by(above, block).last().map_or(above, |left| loops.all[left].header);
                let nested = bulk[block];
                bulk[owner].add(nested);
            }
        }
        Structure { cfg, dominators, loops, placement, merges, after_loop, bulk, loop_bulk }
    }

    pub fn is_back_edge(&self, from: Block, to: Block) -> bool {
        self.cfg.position(to) <= self.cfg.position(from)
    }

    pub fn is_latch(&self, func: &Function, block: Block) -> bool {
        func.successors(block).any(|target| self.is_back_edge(block, target))
    }

    /// Whether the block lies in a loop, and no round of the innermost one ends without it.
    pub fn is_in_every_round(&self, block: Block) -> bool {
        self.loops.innermost(block).is_some_and(|id| {
            let mut latches =
                self.cfg.predecessors(self.loops.all[id].header).filter(|&source| self.loops.contains(id, source));
            latches.all(|latch| self.dominators.dominates(block, latch))
        })
    }

    /// The targets of the edges that leave a loop, once for each edge.
    pub fn exits<'a>(&'a self, func: &'a Function, id: Loop) -> impl Iterator<Item = Block> + 'a {
        let targets = self.loops.all[id].blocks.iter().flat_map(|&block| func.successors(block));
        targets.filter(move |&target| !self.loops.contains(id, target))
    }
}

impl Bulk {
    fn add(&mut self, other: Bulk) {
        self.insts += other.insts;
        self.touches_memory |= other.touches_memory;
    }
}
