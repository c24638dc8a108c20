//! Warp operations whose results are fully defined.

use warploom_ir::*;

use super::Lowering;
use crate::script::{self, Members};

impl Lowering<'_> {
    /// The values are the selector, the operand and a shuffle's source.
    pub fn warp(&mut self, op: Op, members: Members, values: &[Value], variable: script::Variable) {
        let all = self.b.constant(Type::I32, u64::MAX);
        let mut takes_part = None;
        let mask = match members {
            Members::All => all,
            Members::Active => {
                // After a wait, the lanes need not be together by themselves.
                self.b.inst(Op::Warp(WarpOp::Sync), &[all], &[]);
                self.b.value(Op::ActiveMask, &[], Type::I32)
            }
            Members::Matching => self.b.value(Op::Warp(WarpOp::Match), &[all, values[0]], Type::I32),
            Members::Odd => {
                let is_odd = *takes_part.insert(self.is_odd(values[0]));
                self.b.value(Op::Warp(WarpOp::Ballot), &[all, is_odd], Type::I32)
            }
        };
        self.guarded(takes_part, |this| {
            let result = match op {
                Op::Warp(WarpOp::Sync) => {
                    this.b.inst(op, &[mask], &[]);
                    return;
                }
                Op::Warp(WarpOp::Shuffle) => this.shuffle(mask, values[1], values[2]),
                _ => this.b.value(op, &[mask, values[1]], Type::I32),
            };
            this.assign(variable, result);
        });
    }

    fn is_odd(&mut self, value: Value) -> Value {
        let bit = self.b.binary_with(BinaryOp::And, value, 1);
        self.b.compare_with(Condition::Ne, bit, 0)
    }

    /// A lane whose source takes no part keeps its own value.
    fn shuffle(&mut self, mask: Value, value: Value, source: Value) -> Value {
        let yes = self.b.constant(Type::I1, 1);
        let present = self.b.value(Op::Warp(WarpOp::Ballot), &[mask, yes], Type::I32);
        let source = self.b.binary_with(BinaryOp::And, source, u64::from(WARP_SIZE) - 1);
        let shuffled = self.b.value(Op::Warp(WarpOp::Shuffle), &[mask, value, source], Type::I32);
        let presence = self.b.binary(BinaryOp::LShr, present, source);
        let is_present = self.is_odd(presence);
        self.b.select(is_present, shuffled, value)
    }
}
