//! Named barriers, as a count of warps in memory on which threads wait.
//!
//! A thread that waits always yields first, so the rest of its warp has arrived by the time that anyone counts. The
//! first to find the barrier complete starts its next generation.

use warploom_ir::BinaryOp::*;
use warploom_ir::*;

use super::cells::{self, Cell};
use crate::Unsupported;
use crate::lower::any_op;

pub fn check(func: &Function) -> Result<(), Unsupported> {
    let has_plain = any_op(func, |op| matches!(op, Op::Barrier | Op::BarrierCount));
    let named =
        func.live_insts().map(|inst| &func.insts[inst]).filter(|inst| matches!(inst.op, Op::NamedBarrier { .. }));
    for inst in named {
        if !inst.results.is_empty() {
            return Err(Unsupported::new("it votes at a named barrier", inst.location));
        }
        if has_plain && func.as_constant(inst.args[0]) == Some(0) {
            return Err(Unsupported::new("it uses barrier 0 both with and without a count", inst.location));
        }
    }
    Ok(())
}

pub fn expand(func: &mut Function) {
    func.rewrite(|builder, inst| {
        let (Op::NamedBarrier { waits }, &[barrier, threads]) = (inst.op, &inst.args[..]) else { return None };
        let (one, warp) = (builder.constant(Type::I32, 1), cells::warp(builder));
        let (own, others) = (builder.binary(Shl, one, warp), Cell::Arrived(barrier).get(builder));
        let arrived = builder.binary(Or, others, own);
        Cell::Arrived(barrier).put(builder, arrived);
        if waits {
            wait(builder, barrier, threads);
        }
        Some(Values::new())
    });
}

fn wait(builder: &mut Builder, barrier: Value, threads: Value) {
    let [pause, count, complete, passed] = [(); 4].map(|()| builder.func.add_block());
    let own = Cell::Generation(barrier).get(builder);
    builder.jump(pause, &[]);

    builder.block = pause;
    builder.inst(Op::Yield, &[], &[]);
    let current = Cell::Generation(barrier).get(builder);
    let is_over = builder.compare(Condition::Ne, current, own);
    builder.branch(is_over, passed, count);

    // A barrier that lacks warps which have ended, or that expects all, is complete when nothing else can run.
    builder.block = count;
    let (arrived, stalled) = (Cell::Arrived(barrier).get(builder), Cell::Stalled.get(builder));
    let warps = builder.unary(UnaryOp::Popcount, arrived);
    let (present, too_few) = (builder.binary_with(Mul, warps, WARP_SIZE.into()), builder.binary_with(Sub, threads, 1));
    let (is_full, is_stalled) =
        (builder.compare(Condition::ULt, too_few, present), builder.compare_with(Condition::Ne, stalled, 0));
    let is_complete = builder.binary(Or, is_full, is_stalled);
    builder.branch(is_complete, complete, pause);

    builder.block = complete;
    let next = builder.binary_with(Add, own, 1);
    Cell::Generation(barrier).put(builder, next);
    [Cell::Arrived(barrier), Cell::Stalled].into_iter().for_each(|cell| cell.set(builder, 0));
    builder.jump(passed, &[]);

    builder.block = passed;
    Cell::Passed.set(builder, 1);
}
