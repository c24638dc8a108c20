//! Natural loops and their nesting.

use cranelift_entity::entity_impl;

use crate::cfg::{Cfg, Dominators};
use crate::*;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Loop(u32);
entity_impl!(Loop, "loop");

pub struct LoopData {
    pub header: Block,
    pub parent: Option<Loop>,
    /// In reverse postorder, with those of inner loops.
    pub blocks: Vec<Block>,
}

pub struct Loops {
    /// Each loop comes before the one around it.
    pub all: PrimaryMap<Loop, LoopData>,
    /// A block at which a cycle closes without being the cycle's only entry. Such cycles are not loops.
    pub irreducible: Option<Block>,
    innermost: SecondaryMap<Block, Option<Loop>>,
}

impl Loops {
    pub fn new(cfg: &Cfg, dominators: &Dominators) -> Loops {
        let mut loops = Loops { all: PrimaryMap::new(), irreducible: None, innermost: SecondaryMap::new() };
        for &header in cfg.order.iter().rev() {
            let closing = cfg.predecessors(header).filter(|&source| cfg.position(source) >= cfg.position(header));
            let (latches, strays): (Vec<_>, Vec<_>) = closing.partition(|&source| dominators.dominates(header, source));
            if !strays.is_empty() {
                loops.irreducible = Some(header);
            }
            if !latches.is_empty() {
                loops.discover(cfg, header, latches);
            }
        }
        for &block in &cfg.order {
            for id in loops.around(block).collect::<Vec<_>>() {
                loops.all[id].blocks.push(block);
            }
        }
        loops
    }

    fn discover(&mut self, cfg: &Cfg, header: Block, mut pending: Vec<Block>) {
        let id = self.all.push(LoopData { header, parent: None, blocks: Vec::new() });
        self.innermost[header] = Some(id);
        while let Some(block) = pending.pop() {
            match self.around(block).last() {
                None => {
                    self.innermost[block] = Some(id);
                    pending.extend(cfg.predecessors(block));
                }
                Some(inner) if inner != id => {
                    self.all[inner].parent = Some(id);
                    pending.extend(cfg.predecessors(self.all[inner].header));
                }
                Some(_) => {}
            }
        }
    }

    pub fn innermost(&self, block: Block) -> Option<Loop> {
        self.innermost[block]
    }

    /// The loops that contain the block, from the inside out.
    pub fn around(&self, block: Block) -> impl Iterator<Item = Loop> + '_ {
        std::iter::successors(self.innermost[block], |&id| self.all[id].parent)
    }

    pub fn contains(&self, id: Loop, block: Block) -> bool {
        self.around(block).any(|around| around == id)
    }

    pub fn headed_by(&self, block: Block) -> Option<Loop> {
        self.innermost[block].filter(|&id| self.all[id].header == block)
    }

    /// The loops that a step from one block to another leaves, from the inside out.
    pub fn left_by(&self, from: Block, to: Block) -> impl Iterator<Item = Loop> + '_ {
        self.around(from).take_while(move |&id| !self.contains(id, to))
    }
}
