//! Settles the analysis's bets before the gang does anything.

use warploom_ir::*;

use super::Emitter;
use super::values::Lane;
use crate::analysis::Bet;
use crate::llvm::{Label, Ty, Val};

impl Emitter<'_> {
    /// Jumps to `lost` unless every bet is won.
    pub fn settle_bets(&mut self, lost: Label) {
        for &(inst, bet) in &self.analysis.bets {
            let data = &self.func.insts[inst];
            self.compute_early(data.results[0]);
            let Some(result) = self.analysis.shape(data.results[0]).exact() else { continue };
            for run in result.runs() {
                if let Some(won) = self.guard(data, bet, run) {
                    self.code.expect(won, lost);
                }
            }
        }
    }

    /// Makes every bet come true for the first waiting lane, and returns the waiting lanes for which they all do.
    pub fn choose_party(&mut self, waiting: Val) -> Val {
        let bits = self.bits(waiting);
        let bits = self.code.resize(bits, 64, false);
        let leader = Lane::Near(0, self.code.count_zeros("cttz", bits));
        let mut party = waiting;
        for &(inst, _) in &self.analysis.bets {
            let data = &self.func.insts[inst];
            let (result, ty) = (data.results[0], self.func.ty(data.results[0]));
            let Some(shape) = self.analysis.shape(result).exact() else { continue };
            data.args.iter().for_each(|&arg| self.compute_early(arg));
            let args: Vec<Val> = data.args.iter().map(|&arg| self.lane(arg, leader)).collect();
            let (leaders, step) = (self.compute(data.op, &args, ty), self.step(shape, leader, ty));
            let first = self.code.binary("sub", leaders, step);
            self.bind(result, first);
            self.computed_early.insert(inst);

            let (predicted, actual) = (self.vector(result), self.vector_inst(data, ty));
            let agrees = self.code.compare("icmp eq", predicted, actual);
            let agrees = self.pack(agrees);
            party = self.code.binary("and", party, agrees);
        }
        party
    }

    /// Emits the value's instruction here, after all that it depends on, and not again where it stands.
    fn compute_early(&mut self, value: Value) {
        if let Some(inst) = self.func.defining_inst(value).filter(|&inst| !self.computed_early.contains(inst)) {
            self.func.insts[inst].args.iter().for_each(|&arg| self.compute_early(arg));
            self.inst(inst);
            self.computed_early.insert(inst);
        }
    }

    fn guard(&mut self, data: &InstData, bet: Bet, run: std::ops::Range<u32>) -> Option<Val> {
        let sloped = self.analysis.shape(data.args[bet.sloped]).exact()?;
        let ends = [run.clone().min_by_key(|&lane| sloped.step(lane))?, run.max_by_key(|&lane| sloped.step(lane))?];
        let span = sloped.step(ends[1]).wrapping_sub(sloped.step(ends[0]));
        let [low_args, high_args] = ends.map(|lane| {
            let scalars = data.args.iter().map(|&arg| self.lane(arg, Lane::Fixed(lane))).collect::<Vec<_>>();
            scalars.into_iter().map(|scalar| self.code.as_int(scalar)).collect::<Vec<_>>()
        });
        let (low, high) = (low_args[bet.sloped], high_args[bet.sloped]);
        if span == 0 {
            return None;
        }
        if let Op::Compare(Condition::Eq | Condition::Ne) = data.op {
            let distance = self.code.binary("sub", low_args[1 - bet.sloped], low);
            return Some(self.code.compare_with("icmp ugt", distance, span));
        }

        let cannot_wrap = sloped.zeros >= 64 - span.leading_zeros()
            && sloped.offsets.iter().all(|&offset| offset >= 0 && offset >> sloped.zeros.min(63) == 0);
        let in_order = match cannot_wrap {
            true => self.code.constant(Ty::BOOL, 1),
            false => self.code.compare(if is_signed(data.op) { "icmp sle" } else { "icmp ule" }, low, high),
        };
        let ty = self.func.ty(data.results[0]);
        let as_claimed = match data.op {
            Op::Convert(_) => return Some(in_order),
            // The answer changes where the lanes pass the bound, or one step later.
            Op::Compare(condition) => {
                let is_strict = matches!(condition, Condition::SLt | Condition::ULt) == (bet.sloped == 0);
                let distance = self.code.binary("sub", low_args[1 - bet.sloped], low);
                let distance = self.code.binary_with("add", distance, -i64::from(is_strict));
                self.code.compare_with("icmp uge", distance, span)
            }
            // Dividing once is enough: no multiple of the divisor may lie within the span.
            Op::Binary(op @ (BinaryOp::UDiv | BinaryOp::SDiv | BinaryOp::URem | BinaryOp::SRem)) => {
                let remainder = if is_signed(data.op) { BinaryOp::SRem } else { BinaryOp::URem };
                let rest = self.compute(Op::Binary(remainder), &low_args, ty);
                let room = self.code.binary("sub", low_args[1], rest);
                let fits = self.code.compare_with("icmp ugt", room, span);
                let signs = self.code.binary("or", low, low_args[1]);
                let is_plain = match is_signed(Op::Binary(op)) {
                    true => self.code.compare_with("icmp sge", signs, 0),
                    false => self.code.compare_with("icmp ne", low_args[1], 0),
                };
                self.code.binary("and", fits, is_plain)
            }
            op => {
                let (at_low, at_high) = (self.compute(op, &low_args, ty), self.compute(op, &high_args, ty));
                let expected = self.code.binary_with("add", at_low, if bet.keeps_steps { span } else { 0 });
                self.code.compare("icmp eq", at_high, expected)
            }
        };
        Some(self.code.binary("and", in_order, as_claimed))
    }
}

fn is_signed(op: Op) -> bool {
    use BinaryOp::*;
    matches!(
        op,
        Op::Compare(Condition::SLt | Condition::SLe)
            | Op::Binary(SDiv | SRem | AShr | SMin | SMax)
            | Op::Convert(Conversion::SignExtend)
    )
}
