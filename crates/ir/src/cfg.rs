//! The control-flow graph: order, predecessors and dominators.

use cranelift_entity::EntitySet;
use smallvec::SmallVec;

use crate::*;

/// The blocks that the entry reaches, each before its successors but for those that close a cycle.
pub fn reverse_postorder(func: &Function) -> Vec<Block> {
    let mut seen = EntitySet::with_capacity(func.blocks.len());
    let (mut order, mut path) = (Vec::new(), vec![(Function::ENTRY, 0)]);
    while let Some((block, visited)) = path.last_mut() {
        let edge = func.blocks[*block].terminator.edges().iter().rev().nth(*visited);
        *visited += 1;
        match edge {
            Some(edge) if seen.insert(edge.target) => path.push((edge.target, 0)),
            Some(_) => {}
            None => order.extend(path.pop().map(|(block, _)| block)),
        }
    }
    order.reverse();
    order
}

/// A block, and the index of one of its terminator's edges.
pub type EdgeId = (Block, usize);

/// Covers the blocks that the entry reaches.
pub struct Cfg {
    /// Reverse postorder.
    pub order: Vec<Block>,
    position: SecondaryMap<Block, u32>,
    incoming: SecondaryMap<Block, SmallVec<[EdgeId; 2]>>,
}

impl Cfg {
    pub fn new(func: &Function) -> Cfg {
        let order = reverse_postorder(func);
        let mut cfg = Cfg { order, position: SecondaryMap::with_default(u32::MAX), incoming: SecondaryMap::new() };
        for (position, &block) in cfg.order.iter().enumerate() {
            cfg.position[block] = position as u32;
            for (index, target) in func.successors(block).enumerate() {
                cfg.incoming[target].push((block, index));
            }
        }
        cfg
    }

    /// The block's index in [`Cfg::order`].
    pub fn position(&self, block: Block) -> usize {
        self.position[block] as usize
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        self.position[block] != u32::MAX
    }

    pub fn incoming(&self, block: Block) -> &[EdgeId] {
        &self.incoming[block]
    }

    pub fn predecessors(&self, block: Block) -> impl Iterator<Item = Block> + '_ {
        self.incoming[block].iter().map(|&(source, _)| source)
    }

    /// The values that the edges into a block pass for its parameter `index`.
    pub fn param_inputs<'a>(
        &'a self,
        func: &'a Function,
        block: Block,
        index: usize,
    ) -> impl Iterator<Item = Value> + 'a {
        self.incoming[block].iter().map(move |&(source, edge)| func.blocks[source].terminator.edges()[edge].args[index])
    }

    /// The block in which each value is defined; the entry for constants.
    pub fn defining_blocks(&self, func: &Function) -> SecondaryMap<Value, Block> {
        let mut blocks = SecondaryMap::with_default(Function::ENTRY);
        for &block in &self.order {
            let data = &func.blocks[block];
            for &value in data.params.iter().chain(data.insts.iter().flat_map(|&inst| &func.insts[inst].results)) {
                blocks[value] = block;
            }
        }
        blocks
    }
}

pub struct Dominators {
    parent: SecondaryMap<Block, Option<Block>>,
    /// The block's number in a preorder walk of the tree, and the size of its subtree.
    span: SecondaryMap<Block, (u32, u32)>,
}

impl Dominators {
    pub fn new(cfg: &Cfg) -> Dominators {
        let mut parent: SecondaryMap<Block, Option<Block>> = SecondaryMap::new();
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in &cfg.order[1..] {
                let known = cfg.predecessors(block).filter(|&p| p == Function::ENTRY || parent[p].is_some());
                let common = known.reduce(|mut a, mut b| {
                    while a != b {
                        let later = if cfg.position(a) > cfg.position(b) { &mut a } else { &mut b };
                        *later = parent[*later].unwrap_or(Function::ENTRY);
                    }
                    a
                });
                changed |= std::mem::replace(&mut parent[block], common) != common;
            }
        }

        let mut span = SecondaryMap::with_default((0, 1));
        let links = || cfg.order.iter().filter_map(|&block| Some((block, parent[block]?)));
        for (block, above) in links().rev() {
            span[above].1 += span[block].1;
        }
        let mut numbered: SecondaryMap<Block, u32> = SecondaryMap::new();
        for (block, above) in links() {
            span[block].0 = span[above].0 + 1 + numbered[above];
            numbered[above] += span[block].1;
        }
        Dominators { parent, span }
    }

    pub fn immediate(&self, block: Block) -> Option<Block> {
        self.parent[block]
    }

    /// A block dominates itself.
    pub fn dominates(&self, a: Block, b: Block) -> bool {
        self.span[b].0.wrapping_sub(self.span[a].0) < self.span[a].1
    }

    /// The nearest block that dominates both.
    pub fn common(&self, mut a: Block, b: Block) -> Block {
        while !self.dominates(a, b) {
            a = self.parent[a].unwrap_or(Function::ENTRY);
        }
        a
    }
}
