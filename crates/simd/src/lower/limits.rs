//! Refuses code that would take far longer to compile than its size suggests. The interpreter has no such limits.

use warploom_ir::*;

use crate::Unsupported;
use crate::analysis::Structure;

const MOST_INSTRUCTIONS: usize = 500_000;
const MOST_BARRIERS: usize = 2048;
const DEEPEST_LOOPS: usize = 32;
const DEEPEST_BRANCHES: usize = 256;
/// The emitter recurses once for each.
const MOST_BRANCHES_IN_A_ROW: usize = 10_000;

fn within(count: usize, limit: usize, what: &str, location: Location) -> Result<(), Unsupported> {
    if count > limit { Err(Unsupported::new(format!("it has more than {limit} {what}"), location)) } else { Ok(()) }
}

pub fn check(func: &Function) -> Result<(), Unsupported> {
    let barriers = func.live_insts().filter(|&inst| func.insts[inst].op == Op::Barrier).count();
    within(func.live_insts().count(), MOST_INSTRUCTIONS, "instructions", Location::default())?;
    within(barriers, MOST_BARRIERS, "barriers", Location::default())?;

    let Structure { cfg, dominators, loops, merges, .. } = Structure::new(func);
    let (mut in_a_row, mut open) = (SecondaryMap::<_, usize>::new(), SecondaryMap::<_, usize>::new());
    for &block in &cfg.order {
        let Some(above) = dominators.immediate(block) else { continue };
        let passed = merges[above].partition_point(|&merge| cfg.position(merge) <= cfg.position(block));
        (in_a_row[block], open[block]) = (in_a_row[above] + 1, open[above] + usize::from(passed < merges[above].len()));
        let location = func.blocks[block].location;
        within(loops.around(block).count(), DEEPEST_LOOPS, "loops within each other", location)?;
        within(open[block], DEEPEST_BRANCHES, "branches within each other", location)?;
        within(in_a_row[block], MOST_BRANCHES_IN_A_ROW, "branches in a row", location)?;
    }
    Ok(())
}
