//! Gives a function's values their registers.
//!
//! Lanes run a *stretch*, from the start of a block or a point where they may wait to the next such point, without
//! interruption. Values that live within one stretch share registers, which keeps frames small.

use warploom_ir::{Block, Function, Op, SecondaryMap, Type, Value};

use crate::registers::{Class, Reg};

#[derive(Default)]
pub struct Allocation {
    pub regs: SecondaryMap<Value, Option<Reg>>,
    pub rows: u32,
    /// Temporary rows that are free, narrow and wide.
    free: [Vec<u32>; 2],
}

/// An instruction, a terminator, or the arrival of a block's parameters.
struct Step<'f> {
    stretch: u32,
    uses: Vec<Value>,
    results: &'f [Value],
}

impl Allocation {
    /// The blocks come in reverse postorder. Constants get no register.
    pub fn new(func: &Function, blocks: &[Block]) -> Allocation {
        let steps = steps(func, blocks);
        let mut last_use: SecondaryMap<Value, usize> = SecondaryMap::new();
        for (index, step) in steps.iter().enumerate() {
            step.uses.iter().chain(step.results).for_each(|&value| last_use[value] = index);
        }
        let mut allocation = Allocation::default();
        for (index, step) in steps.iter().enumerate() {
            for &value in step.results {
                let is_temporary = last_use[value] > index && steps[last_use[value]].stretch == step.stretch;
                let class = if is_temporary { Class::Temporary } else { Class::Lasting };
                allocation.regs[value] = Some(allocation.take(func.ty(value), class));
            }
            for &value in &step.uses {
                let dying =
                    allocation.regs[value].filter(|reg| reg.class == Class::Temporary && last_use[value] == index);
                if let Some(reg) = dying {
                    allocation.free[usize::from(reg.is_wide())].push(reg.row);
                    last_use[value] = 0;
                }
            }
        }
        allocation
    }

    pub fn take(&mut self, ty: Type, class: Class) -> Reg {
        let fresh = Reg { row: self.rows, ty, class };
        if class == Class::Temporary
            && let Some(row) = self.free[usize::from(fresh.is_wide())].pop()
        {
            return Reg { row, ..fresh };
        }
        self.rows += 1 + u32::from(fresh.is_wide());
        fresh
    }
}

fn steps<'f>(func: &'f Function, blocks: &[Block]) -> Vec<Step<'f>> {
    let (mut steps, mut stretch) = (Vec::new(), 0);
    for block in blocks.iter().map(|&block| &func.blocks[block]) {
        steps.push(Step { stretch: stretch + 1, uses: Vec::new(), results: &block.params });
        stretch += 2;
        for inst in block.insts.iter().map(|&inst| &func.insts[inst]) {
            let breaks = u32::from(may_wait(inst.op));
            steps.push(Step { stretch: stretch + breaks, uses: inst.args.to_vec(), results: &inst.results });
            stretch += 2 * breaks;
        }
        steps.push(Step { stretch, uses: block.terminator.uses().collect(), results: &[] });
    }
    steps
}

fn may_wait(op: Op) -> bool {
    use Op::*;
    matches!(op, Barrier | BarrierCount | NamedBarrier { .. } | Warp(_) | WarpReduce(_) | Call(_) | CallIndirect)
}
