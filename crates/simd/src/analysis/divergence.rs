//! Follows the lanes that part at a branch to the blocks where they meet again.

use std::collections::BTreeMap;

use cranelift_entity::EntitySet;
use warploom_ir::loops::Loop;
use warploom_ir::*;

use super::Structure;

#[derive(Default)]
pub struct Divergence {
    branches: EntitySet<Block>,
    joins: EntitySet<Block>,
    loops: EntitySet<Loop>,
}

impl Divergence {
    pub fn is_branch(&self, block: Block) -> bool {
        self.branches.contains(block)
    }

    /// Whether lanes may reach the block along different edges, or in different rounds of a loop.
    pub fn is_join(&self, block: Block) -> bool {
        self.joins.contains(block)
    }

    /// Whether some lanes may leave the loop while others stay, or leave it by another way.
    pub fn is_loop(&self, id: Loop) -> bool {
        self.loops.contains(id)
    }

    /// Returns whether the branch is news.
    pub(super) fn add_branch(&mut self, func: &Function, structure: &Structure, block: Block) -> bool {
        if !self.branches.insert(block) {
            return false;
        }
        let mut level = structure.loops.innermost(block);
        let mut targets: Vec<Block> = func.successors(block).collect();
        while self.follow(func, structure, level, &targets)
            && let Some(left) = level.filter(|&left| self.loops.insert(left))
        {
            targets = structure.exits(func, left).collect();
            targets.iter().for_each(|&exit| _ = self.joins.insert(exit));
            level = structure.loops.all[left].parent;
        }
        true
    }

    /// Sends a party of lanes to each target and follows them through the body of `level`, stepping over inner loops,
    /// until they are together again. Returns whether some left `level` before that.
    fn follow(&mut self, func: &Function, structure: &Structure, level: Option<Loop>, targets: &[Block]) -> bool {
        let mut parties: BTreeMap<usize, usize> = BTreeMap::new();
        let mut arrivals: Vec<(Block, usize)> = targets.iter().copied().zip(0..).collect();
        let mut next_party = targets.len();
        let mut escaped = false;
        loop {
            for (target, party) in arrivals.drain(..) {
                if level.is_some_and(|level| !structure.loops.contains(level, target)) {
                    escaped = true;
                    continue;
                }
                let waiting = parties.entry(structure.cfg.position(target)).or_insert(party);
                if *waiting != party {
                    self.joins.insert(target);
                    *waiting = next_party;
                    next_party += 1;
                }
            }
            // The latch comes last in a loop, so this never follows a back edge.
            let Some((position, party)) = parties.pop_first().filter(|_| !parties.is_empty()) else { return escaped };
            let block = structure.cfg.order[position];
            match structure.loops.headed_by(block) {
                Some(inner) => arrivals.extend(structure.exits(func, inner).map(|target| (target, party))),
                None => arrivals.extend(func.successors(block).map(|target| (target, party))),
            }
        }
    }
}
