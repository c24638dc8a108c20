//! Finds how much the threads of a block can differ in the barriers that they reach.

use cranelift_entity::EntitySet;
use warploom_ir::*;

use super::carried::ResumePoint;
use crate::analysis::{Analysis, Structure};

/// How the threads of a block get from barrier to barrier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Schedule {
    /// All threads reach the same barriers.
    Together,
    /// The same, but some may end early. Each thread notes in memory whether it is still there.
    Thinning,
    /// Threads may wait at different barriers. Each notes where, and for which round; a round runs every region that
    /// has threads waiting. A region's one parameter is the round's lowest bit.
    Scattered,
}

pub fn find_schedule(
    kernel: &Function,
    structure: &Structure,
    analysis: &Analysis,
    points: &[ResumePoint],
) -> Schedule {
    let barriers = set_of(points.iter().map(|&(block, _)| block));
    let mut before_barrier = EntitySet::new();
    let mut pending: Vec<Block> = points.iter().map(|&(block, _)| block).collect();
    while let Some(block) = pending.pop() {
        if before_barrier.insert(block) {
            pending.extend(structure.cfg.predecessors(block));
        }
    }

    let mut schedule = Schedule::Together;
    for &branch in structure.cfg.order.iter().filter(|&&block| analysis.divergence.is_branch(block)) {
        // Threads that can reach no barrier are as good as ended, and the others are judged without them.
        let mut follow = |block| {
            let onward: Vec<Block> =
                kernel.successors(block).filter(|&target| before_barrier.contains(target)).collect();
            let ends = |target: Block| {
                !before_barrier.contains(target) && kernel.blocks[target].terminator != Terminator::Trap
            };
            if !onward.is_empty() && kernel.successors(block).any(ends) {
                schedule = Schedule::Thinning;
            }
            onward
        };
        if !meet_before_barrier(structure, &barriers, follow(branch), &mut follow) {
            return Schedule::Scattered;
        }
    }
    schedule
}

/// Whether threads that start at these blocks are all in one place again before any of them reaches a barrier.
fn meet_before_barrier(
    structure: &Structure,
    barriers: &EntitySet<Block>,
    starts: Vec<Block>,
    mut follow: impl FnMut(Block) -> Vec<Block>,
) -> bool {
    // Deeper loops go first, so that those who have left a loop wait for those still in it.
    let priority =
        |block: Block| (std::cmp::Reverse(structure.loops.around(block).count()), structure.cfg.position(block));
    let mut places: std::collections::BTreeSet<_> = starts.into_iter().map(priority).collect();
    let mut visited = EntitySet::new();
    while places.len() > 1
        && let Some((_, position)) = places.pop_first()
    {
        let block = structure.cfg.order[position];
        if barriers.contains(block) {
            return false;
        }
        visited.insert(block);
        for target in follow(block) {
            // One party would start the loop's next round ahead of another that is still in this one.
            let overtakes = structure.is_back_edge(block, target)
                && structure
                    .loops
                    .headed_by(target)
                    .is_some_and(|id| structure.loops.all[id].blocks.iter().any(|&block| barriers.contains(block)));
            if overtakes {
                return false;
            }
            if !visited.contains(target) {
                places.insert(priority(target));
            }
        }
    }
    true
}
