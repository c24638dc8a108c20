//! Exchanges among the lanes of a gang that is exactly one warp.

use warploom_ir::*;

use super::{Emitter, Mask};
use crate::llvm::{Ty, Val};

impl Emitter<'_> {
    pub fn warp(&mut self, op: WarpOp, inst: &InstData) {
        let Some(&result) = inst.results.first() else { return };
        let value = match op {
            WarpOp::Sync => return,
            WarpOp::Shuffle => self.warp_shuffle(inst.args[1], inst.args[2]),
            WarpOp::Ballot => {
                let (members, votes) = (self.active_members(inst.args[0]), self.vector(inst.args[1]));
                let votes = self.bits(votes);
                let votes = self.code.splat(votes, members.ty.lanes);
                self.code.binary("and", members, votes)
            }
            WarpOp::Match => {
                let (members, values) = (self.active_members(inst.args[0]), self.vector(inst.args[1]));
                let values = self.code.as_int(values);
                self.map_lanes(&[members, values], Ty::I32, |emitter, own| {
                    let sought = emitter.code.splat(own[1], WARP_SIZE);
                    let same = emitter.code.compare("icmp eq", values, sought);
                    let same = emitter.bits(same);
                    emitter.code.binary("and", own[0], same)
                })
            }
        };
        self.bind(result, value);
    }

    /// The members that are active, as one scalar or as one for each lane.
    fn active_members(&mut self, members: Value) -> Val {
        let (members, active) = (self.operand(members), self.active_mask());
        let active = self.code.splat(active, members.ty.lanes);
        self.code.binary("and", active, members)
    }

    pub fn active_mask(&mut self) -> Val {
        let active = self.active_bits();
        self.code.resize(active, WARP_SIZE, false)
    }

    fn warp_shuffle(&mut self, value: Value, source: Value) -> Val {
        let values = self.operand(value);
        if values.ty.lanes == 1 {
            return values;
        }
        let is_uniform = self.analysis.is_uniform(source);
        if let Some(sources) = self.analysis.shape(source).exact().filter(|shape| shape.is_constant()) {
            let lanes = sources.offsets.iter().map(|&lane| lane as u32 % WARP_SIZE).take(if is_uniform {
                1
            } else {
                WARP_SIZE as usize
            });
            return self.code.shuffle(values, &lanes.collect::<Vec<_>>());
        }
        let sources = self.operand(source);
        let sources = self.code.as_int(sources);
        let sources = self.code.binary_with("and", sources, (WARP_SIZE - 1).into());
        let buffer = self.frame.buffer(self.code, 0);
        self.code.store(values, buffer);
        let pointers = self.code.index(buffer, 4, sources);
        if is_uniform {
            return self.code.load(values.ty.scalar(), pointers);
        }
        self.gather_or_scatter(values.ty.scalar(), pointers, None, Mask::Full).unwrap_or(values)
    }

    pub fn warp_reduce(&mut self, op: BinaryOp, inst: &InstData) {
        let (members, values) = (self.active_members(inst.args[0]), self.vector(inst.args[1]));
        let fold = |emitter: &mut Self, members: &[Val]| {
            let lanes = emitter.code.bitcast(members[0], Ty::BOOL.with_lanes(WARP_SIZE));
            emitter.fold_where(op, values, lanes)
        };
        let folded =
            if members.ty.lanes == 1 { fold(self, &[members]) } else { self.map_lanes(&[members], Ty::I32, fold) };
        self.bind(inst.results[0], folded);
    }

    /// Folds the lanes for which the truth value holds, with an integer operation that has no regard for order.
    pub fn fold_where(&mut self, op: BinaryOp, values: Val, truth: Val) -> Val {
        let values = self.code.as_int(values);
        let lowest = i64::MIN >> (64 - values.ty.bits());
        let neutral = match op {
            BinaryOp::And | BinaryOp::UMin => -1,
            BinaryOp::SMin => !lowest,
            BinaryOp::SMax => lowest,
            _ => 0,
        };
        let neutral = self.code.constant(values.ty, neutral);
        let chosen = self.blend(truth, values, neutral);
        self.code.reduce(op.name(), chosen)
    }
}
