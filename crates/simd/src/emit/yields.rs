//! The driver's rounds over the threads that have yielded, and its returns to the caller between them.

use warploom_ir::Space;

use super::driver::Driver;
use super::frame::finish_with;
use crate::abi::Status;
use crate::llvm::{Label, Ty, Val, Var};
use crate::lower::Cell;

const ROUNDS_PER_TURN: i64 = 16;

impl Driver<'_> {
    /// No thread of a new block has yielded.
    pub fn clear_yields(&mut self) {
        let Some(states) = self.program.yield_states.clone() else { return };
        self.clear(self.handover.yielded);
        let cells = Cell::ALL.start.into()..Cell::ALL.end.into();
        for (space, range) in [(Space::Shared, cells), (Space::Local, states.start as i64..states.end as i64)] {
            let start = self.frame.space_start(&mut self.code, space);
            let (start, bytes) = (self.code.offset(start, range.start), range.end - range.start);
            let args =
                [(Ty::int(8), 0), (Ty::I64, bytes), (Ty::BOOL, 0)].map(|(ty, bits)| self.code.constant(ty, bits));
            let call = self.code.intrinsic_call("memset.inline.p0.i64", None, &[&[start], &args[..]].concat());
            self.code.effect(call);
        }
    }

    /// Goes on when no thread is left at a yield. `round` is the argument of every region, if they take one, and
    /// `resumed` is where a call with [`crate::abi::RESUME`] comes in.
    pub fn settle_yields(&mut self, round: Option<Var>, resumed: Label) {
        let (top, settled) = (self.code.label(), self.code.label());
        self.code.place(top);
        self.unless_empty(self.handover.yielded, settled);
        let (due, args) = (self.code.get(self.handover.yielded), round.map(|round| self.code.get(round)));
        self.clear(self.handover.yielded);
        self.run_due(due, true, args.as_slice());
        let (has_passed, rounds) = self.end_round();
        self.go_on_if_all_have_passed(has_passed, rounds, settled);

        let kept: Vec<Var> = self.handover.vars().chain(round).collect();
        let places = self.places_for(&kept);
        for (&var, &place) in kept.iter().zip(&places) {
            let value = self.code.get(var);
            let value = self.code.resize(value, var.ty.bits().next_multiple_of(64), false);
            self.code.store(value, place);
        }
        let stuck = self.code.label();
        self.code.branch_unless(has_passed, stuck);
        finish_with(&mut self.code, Status::Yielded);
        self.code.place(stuck);
        finish_with(&mut self.code, Status::Stuck);

        self.code.place(resumed);
        for (&var, place) in kept.iter().zip(self.places_for(&kept)) {
            let value = self.code.load(Ty::int(var.ty.bits().next_multiple_of(64)), place);
            let value = self.code.resize(value, var.ty.bits(), false);
            self.code.set(var, value);
        }
        self.code.jump(top);
        self.code.place(settled);
    }

    /// Even then the caller gets a turn now and again, since the waits may stand in a loop that waits too.
    fn go_on_if_all_have_passed(&mut self, has_passed: Val, rounds: Val, settled: Label) {
        let code = &mut self.code;
        let (left, phase) = (code.get(self.handover.yielded), code.binary_with("urem", rounds, ROUNDS_PER_TURN));
        let (is_empty, is_early) = (code.compare_with("icmp eq", left, 0), code.compare_with("icmp ne", phase, 0));
        let all_have_passed = code.binary("and", is_empty, has_passed);
        let (goes_on, returns) = (code.binary("and", all_have_passed, is_early), code.label());
        code.branch(goes_on, settled, returns);
        code.place(returns);
    }

    /// Returns whether any thread has got past a wait, and the count of rounds.
    fn end_round(&mut self) -> (Val, Val) {
        let code = &mut self.code;
        let shared = self.frame.space_start(code, Space::Shared);
        let cells = [Cell::Passed, Cell::Polling, Cell::Round, Cell::Stalled];
        let places = cells.map(|cell| code.offset(shared, cell.offset().into()));
        let [passed, polling, round] = [0, 1, 2].map(|index| code.load(Ty::I32, places[index]));
        let (zero, lively) = (code.constant(Ty::I32, 0), code.binary("or", passed, polling));
        let updated = [zero, zero, code.binary_with("add", round, 1), code.binary_with("xor", lively, 1)];
        updated.into_iter().zip(places).for_each(|(value, place)| code.store(value, place));
        (code.compare_with("icmp ne", passed, 0), updated[2])
    }

    /// Where the variables are kept while the caller runs other blocks: after all else in scratch memory.
    fn places_for(&mut self, vars: &[Var]) -> Vec<Val> {
        let scratch = self.frame.space_start(&mut self.code, Space::Local);
        self.scratch_bytes = self.program.scratch_bytes.next_multiple_of(16);
        let place = |var: &Var| {
            let offset = self.scratch_bytes;
            self.scratch_bytes += u64::from(var.ty.bits().next_multiple_of(128) / 8);
            self.code.offset(scratch, offset as i64)
        };
        vars.iter().map(place).collect()
    }
}
