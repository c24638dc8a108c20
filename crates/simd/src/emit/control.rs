//! Control flow for a gang.
//!
//! Blocks are nested as [`Structure`](crate::analysis::Structure) says. Where all the lanes that entered a nest take an
//! edge together, it is a real jump. Otherwise the lanes are noted in their target's mask, the code falls through the
//! rest of the nest, and the target runs once for all who came. Where it pays, code is emitted a second time for the
//! case that every lane is active, which needs no masks.

use smallvec::SmallVec;
use warploom_ir::loops::Loop;
use warploom_ir::*;

use super::frame::finish_with;
use super::values::Held;
use super::{Emitter, Exit, Mask, calls};
use crate::abi::Status;
use crate::analysis::{Bulk, Placement};
use crate::llvm::{Label, Ty, Val, Var};

/// Beyond this many nested copies for a full mask, the code grows more than it gains.
const MOST_NESTED_COPIES: u32 = 3;

/// A block with several ways in, whose code is yet to come.
#[derive(Clone)]
pub struct Meeting {
    /// The mask with which the nest was entered.
    owner: Mask,
    /// Where all of the owner's lanes can jump together.
    label: Label,
    arrived: Var,
    /// Whether some edge has left lanes in `arrived`.
    is_awaited: bool,
}

/// Where a loop's back edge leads.
#[derive(Clone, Copy)]
pub struct Rounds {
    /// For the mask with which the loop was entered.
    unchanged: Option<Label>,
    /// For any other, which goes in the variable.
    thinned: Option<(Label, Var)>,
}

impl Emitter<'_> {
    pub fn enter(&mut self, block: Block, mask: Mask) {
        match self.structure.loops.headed_by(block) {
            Some(id) => self.nest(&self.structure.after_loop[id], mask, |emitter| emitter.run_loop(id, mask)),
            None => self.run_block(block, mask),
        }
    }

    fn run_block(&mut self, block: Block, mask: Mask) {
        let data = &self.func.blocks[block];
        if block != Function::ENTRY {
            for &param in &data.params {
                self.held[param] = self.param_vars(param).into_iter().map(|var| self.code.get(var)).collect();
            }
        }
        self.mask = mask;
        data.insts.iter().for_each(|&inst| self.inst(inst));
        self.nest(&self.structure.merges[block], mask, |emitter| match &data.terminator {
            Terminator::Jump(edge) => emitter.take_edge(block, edge, mask, mask),
            Terminator::Branch(condition, edges) => emitter.branch(block, *condition, edges, mask),
            Terminator::Trap => finish_with(emitter.code, Status::Trapped),
            Terminator::Return(_) | Terminator::Exit => emitter.leave(data.terminator.operands(), mask),
        });
    }

    fn leave(&mut self, values: &[Value], mask: Mask) {
        let scalars: Held = values.iter().map(|&value| self.common_value(value, mask)).collect();
        match (self.exit, values.first().and_then(|&next| self.func.as_constant(next))) {
            (Exit::Driver(handover), Some(next)) => handover.record(self.code, next as usize, &scalars[1..]),
            (Exit::Driver(_), None) => {}
            (Exit::Variable(var), _) => self.code.set(var, scalars[0]),
            (Exit::Caller(results), _) => calls::store_results(self.code, results, &scalars),
        }
        match mask {
            Mask::Full => self.code.jump(self.done),
            Mask::Lanes(_) => self.departures.push(None),
        }
    }

    /// A value on which the active lanes agree. Where others have yielded on the way, the region's analysis cannot tell.
    fn common_value(&mut self, value: Value, mask: Mask) -> Val {
        if mask == Mask::Full || self.analysis.is_uniform(value) {
            return self.scalar(value);
        }
        let (vector, active) = (self.vector(value), self.active_bits());
        let vector = if self.func.ty(value) == Type::I1 { self.unpack(vector) } else { vector };
        let lane = self.code.count_zeros("cttz", active);
        self.code.pure(vector.ty.scalar(), format!("extractelement {vector}, {lane}"))
    }

    /// Emits `inner`, then each of the blocks at which its lanes meet.
    fn nest(&mut self, meetings: &[Block], owner: Mask, inner: impl FnOnce(&mut Self)) {
        let mark = self.departures.len();
        for &block in meetings {
            let nobody = self.code.constant(self.truth_type(), 0);
            let meeting =
                Meeting { owner, label: self.code.label(), arrived: self.code.var_with(nobody), is_awaited: false };
            self.meetings[block] = Some(meeting);
            // Without this, the values of an enclosing loop's last round would seem to be needed.
            for var in
                self.func.blocks[block].params.iter().flat_map(|&param| self.param_vars(param)).collect::<Vec<_>>()
            {
                let undef = self.code.undef(var.ty);
                self.code.set(var, undef);
            }
        }
        inner(self);
        for &block in meetings {
            let mut elsewhere = self.departures.split_off(mark);
            elsewhere.retain(|&target| target != Some(block));
            elsewhere.sort_unstable();
            elsewhere.dedup();
            let all_arrive = elsewhere.is_empty();
            self.departures.append(&mut elsewhere);
            if let Some(meeting) = self.meetings[block].take() {
                self.meet(block, &meeting, all_arrive);
            }
        }
    }

    /// `all_arrive` says that no lane which falls through to here is bound for another place.
    fn meet(&mut self, block: Block, meeting: &Meeting, all_arrive: bool) {
        if all_arrive {
            self.code.place(meeting.label);
            return self.enter(block, meeting.owner);
        }
        let (masked, after) = (self.code.label(), self.code.label());
        let has_full_copy = !meeting.is_awaited || self.affords_copy(meeting.owner, self.structure.bulk[block]);
        if meeting.is_awaited {
            let arrived = self.code.get(meeting.arrived);
            let any = self.any(arrived);
            self.code.branch_unless(any, after);
            let all = if has_full_copy { self.all(arrived) } else { self.code.constant(Ty::BOOL, 0) };
            self.code.branch(all, meeting.label, masked);
        }
        self.code.jump(after);
        self.code.place(meeting.label);
        if has_full_copy {
            self.copy(|emitter| emitter.enter(block, meeting.owner));
            self.code.jump(after);
        } else {
            let lanes = self.lanes_of(meeting.owner);
            self.code.set(meeting.arrived, lanes);
        }
        if meeting.is_awaited {
            self.code.place(masked);
            let arrived = self.code.get(meeting.arrived);
            self.enter(block, Mask::Lanes(arrived));
        }
        self.code.place(after);
    }

    /// Whether to emit this code for a full mask as well, and if so takes it from the budget.
    fn affords_copy(&mut self, mask: Mask, bulk: Bulk) -> bool {
        let is_wanted = mask == Mask::Full && bulk.touches_memory && self.nested_copies < MOST_NESTED_COPIES;
        let left = self.copying_budget.checked_sub(bulk.insts).filter(|_| is_wanted);
        self.copying_budget = left.unwrap_or(self.copying_budget);
        left.is_some()
    }

    fn copy(&mut self, emit: impl FnOnce(&mut Self)) {
        self.nested_copies += 1;
        emit(self);
        self.nested_copies -= 1;
    }

    fn run_loop(&mut self, id: Loop, mask: Mask) {
        let (header, end) = (self.structure.loops.all[id].header, self.code.label());
        let lanes = self.lanes_of(mask);
        let thinned = self.analysis.divergence.is_loop(id).then(|| (self.code.label(), self.code.var_with(lanes)));
        if thinned.is_none() || self.affords_copy(mask, self.structure.loop_bulk[id]) {
            let label = self.code.label();
            self.rounds[id] = Some(Rounds { unchanged: Some(label), thinned });
            self.code.place(label);
            self.run_block(header, mask);
            self.code.jump(end);
        }
        if let Some((label, active)) = thinned {
            self.rounds[id] = Some(Rounds { unchanged: None, thinned });
            self.code.place(label);
            let active = self.code.get(active);
            self.run_block(header, Mask::Lanes(active));
        }
        self.code.place(end);
    }

    fn branch(&mut self, block: Block, condition: Value, edges: &[Edge; 2], mask: Mask) {
        let after = self.code.label();
        if self.analysis.is_uniform(condition) {
            let (condition, otherwise) = (self.scalar(condition), self.code.label());
            self.code.branch_unless(condition, otherwise);
            self.take_edge(block, &edges[0], mask, mask);
            self.code.jump(after);
            self.code.place(otherwise);
            self.take_edge(block, &edges[1], mask, mask);
        } else {
            self.divergent_branch(block, condition, edges, mask, after);
        }
        self.code.place(after);
    }

    fn divergent_branch(&mut self, block: Block, condition: Value, edges: &[Edge; 2], mask: Mask, after: Label) {
        let (holds, active) = (self.vector(condition), self.lanes_of(mask));
        let fails = self.code.binary_with("xor", holds, -1);
        let mut sides = [(&edges[0], holds), (&edges[1], fails)];
        // A side that merely notes its lanes goes first, since the other may end in a jump to the loop's start.
        sides.sort_by_key(|(edge, _)| self.structure.placement[edge.target] == Placement::Inline);

        let inline = || {
            sides
                .iter()
                .map(|(edge, _)| edge.target)
                .filter(|&side| self.structure.placement[side] == Placement::Inline)
        };
        let leaves_loop = edges.iter().any(|edge| self.structure.loops.left_by(block, edge.target).next().is_some());
        let bulk = Bulk {
            insts: inline().map(|side| self.structure.bulk[side].insts).sum(),
            touches_memory: leaves_loop || inline().any(|side| self.structure.bulk[side].touches_memory),
        };
        if self.affords_copy(mask, bulk) {
            for &(edge, chosen) in sides.iter().rev() {
                let (all, mixed) = (self.all(chosen), self.code.label());
                self.code.branch_unless(all, mixed);
                self.copy(|emitter| emitter.take_edge(block, edge, mask, mask));
                self.code.jump(after);
                self.code.place(mixed);
            }
        }
        for (position, (edge, chosen)) in sides.into_iter().enumerate() {
            let (lanes, skip) = (self.code.binary("and", active, chosen), self.code.label());
            // Lanes that are elsewhere overwrite their parameters when they arrive, or never read them.
            let writers = if position == 0 { mask } else { Mask::Lanes(lanes) };
            if !self.only_blends(edge.target) {
                let any = self.any(lanes);
                self.code.branch_unless(any, skip);
            }
            self.take_edge(block, edge, Mask::Lanes(lanes), writers);
            self.code.place(skip);
        }
    }

    /// Whether taking an edge to the block with no lanes at all does no harm.
    fn only_blends(&self, target: Block) -> bool {
        let params = &self.func.blocks[target].params;
        self.structure.placement[target] == Placement::Merge
            && (params.is_empty() || self.analysis.divergence.is_join(target))
    }

    /// The lanes of `mask` take the edge. Those of `writers`, which include them, may have their parameters set.
    fn take_edge(&mut self, from: Block, edge: &Edge, mask: Mask, writers: Mask) {
        let target = edge.target;
        let meeting = self.meetings[target].clone();
        let is_whole = meeting.as_ref().is_none_or(|meeting| meeting.owner == mask);
        let others_arrived = meeting.as_ref().is_some_and(|meeting| meeting.is_awaited)
            || self.structure.loops.left_by(from, target).next().is_some();
        let must_keep = !is_whole && others_arrived && self.analysis.divergence.is_join(target);
        self.pass_params(edge, if must_keep { writers } else { Mask::Full });

        let lanes = self.lanes_of(mask);
        match meeting {
            Some(meeting) if is_whole => self.code.jump(meeting.label),
            Some(meeting) => {
                let before = self.code.get(meeting.arrived);
                let arrived = self.code.binary("or", before, lanes);
                self.code.set(meeting.arrived, arrived);
                self.meetings[target] = Some(Meeting { is_awaited: true, ..meeting });
                self.departures.push(Some(target));
            }
            None if self.structure.is_back_edge(from, target) => {
                match self.structure.loops.headed_by(target).and_then(|id| self.rounds[id]) {
                    Some(Rounds { unchanged: Some(label), thinned }) if thinned.is_none() || mask == Mask::Full => {
                        self.code.jump(label)
                    }
                    Some(Rounds { thinned: Some((label, active)), .. }) => {
                        self.code.set(active, lanes);
                        self.code.jump(label);
                    }
                    _ => unreachable!("a back edge lies within its loop"),
                }
            }
            None => self.enter(target, mask),
        }
    }

    fn pass_params(&mut self, edge: &Edge, writers: Mask) {
        self.recomputing_budget = super::RECOMPUTING_BUDGET;
        for (&param, &arg) in self.func.blocks[edge.target].params.iter().zip(&edge.args) {
            for (var, mut value) in self.param_vars(param).into_iter().zip(self.held_as(arg, param)) {
                if let Mask::Lanes(writers) = writers {
                    let kept = self.code.get(var);
                    value = self.blend(writers, value, kept);
                }
                self.code.set(var, value);
            }
        }
    }

    fn param_vars(&mut self, param: Value) -> SmallVec<[Var; 2]> {
        if self.params[param].is_empty() {
            self.params[param] = self.held_types(param).into_iter().map(|ty| self.code.var(ty)).collect();
        }
        self.params[param].clone()
    }
}
