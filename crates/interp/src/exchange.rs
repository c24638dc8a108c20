//! Shuffles, votes, matches and reductions among the lanes of a warp.

use warploom_ir::{Op, Type, WarpOp, eval};

use crate::program::{Instr, Kind};
use crate::registers::{LANES, Mask, Registers, lanes_of, mask_where};

/// The operands of all lanes that wait at a warp operation, be it the same instruction or not.
pub struct Exchange {
    waiting: Mask,
    ops: [Op; LANES],
    /// For each lane, those that stand at its instruction with it.
    company: [Mask; LANES],
    /// The member mask, the value, and a shuffle's source.
    operands: [[u64; LANES]; 3],
    pub results: [u64; LANES],
}

impl Exchange {
    pub fn new() -> Exchange {
        let ops = [Op::Warp(WarpOp::Sync); LANES];
        Exchange { waiting: 0, ops, company: [0; LANES], operands: [[0; LANES]; 3], results: [0; LANES] }
    }

    pub fn join(&mut self, instr: &Instr, registers: &Registers, lanes: Mask) {
        let Kind::Op(op) = instr.kind else { return };
        self.waiting |= lanes;
        lanes_of(lanes).for_each(|lane| (self.ops[lane], self.company[lane]) = (op, lanes));
        for (column, &arg) in self.operands.iter_mut().zip(&instr.args) {
            let values = registers.get_all(arg);
            lanes_of(lanes).for_each(|lane| column[lane] = values[lane]);
        }
    }

    /// Carries out each operation whose members, as far as they are `awaited`, are all there. Returns the lanes that
    /// have their result, and calls `completed` with each team of them and its members.
    pub fn complete(&mut self, awaited: Mask, mut completed: impl FnMut(Op, Mask, Mask)) -> Mask {
        let (mut pending, mut done) = (self.waiting, 0);
        while let Some(leader) = lanes_of(pending).next() {
            let (op, members) = (self.ops[leader], self.operands[0][leader]);
            let team = pending & mask_where(|lane| self.operands[0][lane] == members && self.ops[lane] == op);
            let (members, present) = (members as Mask, team | self.company[leader]);
            pending &= !team;
            if members & awaited & !present == 0 {
                self.carry_out(op, team, members, present);
                completed(op, team, members);
                done |= team;
            }
        }
        done
    }

    fn carry_out(&mut self, op: Op, team: Mask, members: Mask, present: Mask) {
        let [_, values, sources] = &self.operands;
        let members = members & present;
        let mut give =
            |result: &dyn Fn(usize) -> u64| lanes_of(team).for_each(|lane| self.results[lane] = result(lane));
        match op {
            Op::Warp(WarpOp::Shuffle) => give(&|lane| {
                let source = sources[lane] as usize % LANES;
                if present >> source & 1 != 0 { values[source] } else { 0 }
            }),
            Op::Warp(WarpOp::Ballot) => {
                let ballot = members & mask_where(|lane| values[lane] != 0);
                give(&|_| ballot.into());
            }
            Op::Warp(WarpOp::Match) => {
                give(&|lane| (members & mask_where(|other| values[other] == values[lane])).into())
            }
            Op::WarpReduce(op) => {
                let folded =
                    lanes_of(members).map(|lane| values[lane]).reduce(|a, b| eval::binary(op, Type::I32, a, b));
                give(&|_| folded.unwrap_or(0));
            }
            _ => {}
        }
    }
}
