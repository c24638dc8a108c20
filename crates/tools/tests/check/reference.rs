//! Finds faults by their definitions: it lists every access to every byte, and compares all pairs.

use std::collections::{BTreeMap, BTreeSet};

use warploom_report::Kind;

use crate::Fault;
use crate::kernel::{Action, Kernel, Statement};

#[derive(Clone, Copy)]
struct Touch {
    line: u32,
    block: u32,
    thread: u32,
    action: Action,
}

pub fn faults(kernel: &Kernel) -> BTreeSet<Fault> {
    let mut faults = BTreeSet::new();
    // By array, the block that owns it if it is shared, and offset.
    let mut bytes: BTreeMap<_, Vec<Touch>> = BTreeMap::new();
    for (&statement, line) in kernel.statements.iter().zip(1..) {
        let Statement::Access(action, target) = statement else { continue };
        let array = kernel.arrays[target.array];
        for block in 0..kernel.blocks {
            for thread in 0..kernel.threads.min(target.guard) {
                let offset = target.offset(block, thread);
                if offset + target.width > array.bytes {
                    faults.insert((Kind::OutOfBounds, line, line));
                    continue;
                }
                for byte in offset..offset + target.width {
                    let key = (target.array, array.is_shared.then_some(block), byte);
                    bytes.entry(key).or_default().push(Touch { line, block, thread, action });
                }
            }
        }
    }
    for (&(array, ..), touches) in &bytes {
        for (index, &later) in touches.iter().enumerate() {
            let earlier = &touches[..index];
            let conflicts = |other: &&Touch| other.action != later.action || later.action == Action::Write;
            let rivals = earlier.iter().filter(conflicts).filter(|&&other| !is_ordered(kernel, other, later));
            faults.extend(rivals.map(|other| (Kind::Race, later.line, other.line)));

            let is_written = kernel.arrays[array].is_filled || earlier.iter().any(|other| other.action != Action::Read);
            if later.action != Action::Write && !is_written {
                faults.insert((Kind::Uninitialized, later.line, later.line));
            }
        }
    }
    faults
}

/// Groups of lanes are nested, so a chain of meetings reaches no further than its widest one.
fn is_ordered(kernel: &Kernel, earlier: Touch, later: Touch) -> bool {
    let joins = |statement: &Statement| match *statement {
        Statement::Barrier => true,
        Statement::SyncLanes(lanes) => earlier.thread / lanes == later.thread / lanes,
        Statement::Access(..) => false,
    };
    let between = &kernel.statements[earlier.line as usize - 1..later.line as usize];
    earlier.block == later.block && (earlier.thread == later.thread || between.iter().any(joins))
}
